/* The faults of the C stub. -DFAULT, -DPLACE and -DSTEP choose one, by the names in src/lib.rs. */

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "system.h"

enum Fault {
    NoFault, Hang, Segfault, Abort, Exit, StackOverflow, RunawayMemory, Error, Unavailable, GarbledError,
    Flood, EndlessFlood, Killed, Stopped, BrokenPipe, Scribble, Nan, UnknownId, AbsurdCount, NullList
};
enum Place { Nowhere, Loading, Entry, Describe, Setup, Create, Apply, Step, Grab, Statistics, Cells,
             Save, Restore, Release, Destroy };

#ifndef FAULT
#define FAULT NoFault
#define PLACE Nowhere
#define STEP 0
#endif

#define GARBLED "\x1b[31mred\x1b[0m \x1b]0;title\x07 \xff\xfe"

/* Volatile, so that the compiler neither foresees nor removes a fault. */
static char *volatile pointer;
static volatile int always = 1;

static int recurse(int depth) {
    volatile char frame[512];
    frame[0] = (char)depth;
    return always ? recurse(depth + 1) + frame[0] : 0;
}

static void flood(void) {
    static char lines[1 << 16];
    for (size_t i = 0; i < sizeof lines; i++) lines[i] = i % 64 == 63 ? '\n' : 'x';
    for (int i = 0; i < 320; i++) {
        fwrite(lines, 1, sizeof lines, stdout);
        fwrite(lines, 1, sizeof lines, stderr);
    }
}

/* Every function of the stub passes here. `step` is zero where steps do not count. */
static EbStatus pass(enum Place place, unsigned step, const char **message) {
#ifdef QUIRK_Chatty
    printf("stdout at place %d, and stdin gives %d\n", place, getchar());
    fprintf(stderr, "stderr at place %d\n", place);
#endif
    if (place != PLACE || step != STEP) return EbStatus_OK;
    printf("last words of the stub\n");
    switch (FAULT) {
    case Hang: while (always) rest(500); break;
    case Segfault: *pointer = 1; break;
    case Abort: abort();
    case Exit: exit(0);
    case StackOverflow: recurse(0); break;
    case RunawayMemory: while (always) memset(pointer = malloc(1 << 20), 1, 1 << 20); break;
    case Error: *message = "the stub gave up"; return EbStatus_ERROR;
    case Unavailable: *message = "install libimaginary"; return EbStatus_UNAVAILABLE;
    case GarbledError: fputs(GARBLED, stderr); *message = GARBLED; return EbStatus_ERROR;
    case Flood: flood(); break;
    case EndlessFlood: while (always) flood(); break;
    case Scribble: scribble("rubbish that is longer than a header"); break;
#ifndef _WIN32
    case Killed: raise(SIGKILL); break;
    case Stopped: raise(SIGSTOP); break;
    case BrokenPipe: write_to_a_broken_pipe(); break;
#endif
    default: break;
    }
    return EbStatus_OK;
}

/* The faults that lie in what a step returns. */
static void spoil(EbOutput *output, EbBodyState *bodies, unsigned step) {
    if (PLACE != Step || step != STEP) return;
    if (FAULT == Nan && output->bodies.count) bodies[0].position.x = strtof("nan", NULL);
    if (FAULT == UnknownId && output->bodies.count) bodies[0].id.index = 4000000;
    if (FAULT == AbsurdCount) output->bodies.count = (size_t)-1 / 3;
    if (FAULT == NullList) output->bodies = (EbSlice_BodyState){NULL, 1};
}
