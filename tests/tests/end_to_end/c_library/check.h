/* Assertions and shorthands for the tests of the C library, in what C99 and C++ share. */

/* Both headers must fit in one file. */
#include <enginebay.h>
#include <enginebay_physics.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(holds) check((holds), #holds, __LINE__)
#define OK(call) CHECK((call) == EBP_OK)
#define FAILS(call, status, words) CHECK((call) == (status) && strstr(ebp_error(), (words)))
#define NEAR(actual, expected, within) CHECK((actual) - (expected) < (within) && (expected) - (actual) < (within))
#define SAME(a, b) ((a).bits == (b).bits)
#define V ebp_vec2

static inline void check(bool holds, const char *text, int line) {
    if (!holds) {
        fprintf(stderr, "line %d: %s\nthe last error: %s\n", line, text, ebp_error());
        exit(1);
    }
}

static inline EbpBodyId add(EbpWorld *world, EbpBody body, float x, float y) {
    EbpBodyId id;
    body.position = V(x, y);
    OK(ebp_add_body(world, &body, &id));
    return id;
}

/* It weighs 1 kg. */
static inline EbpBodyId add_crate(EbpWorld *world, float x, float y) {
    EbpShape box = ebp_rectangle(1, 1);
    return add(world, ebp_dynamic(&box), x, y);
}

/* Its top is at y = 0. */
static inline EbpBodyId add_floor(EbpWorld *world) {
    EbpShape slab = ebp_rectangle(100, 2);
    EbpBody body = ebp_fixed(&slab);
    slab.name = "slab";
    body.name = "floor";
    return add(world, body, 0, -1);
}

static inline EbpWorld *new_world(float gravity) {
    EbpWorld *world;
    OK(ebp_new_world(&world));
    OK(ebp_set_gravity(world, V(0, gravity)));
    return world;
}

static inline void run(EbpWorld *world, int ticks) {
    while (ticks-- > 0) OK(ebp_step(world));
}

static inline EbpBodyState state(EbpWorld *world, EbpBodyId body) {
    EbpBodyState result;
    OK(ebp_body(world, body, &result));
    return result;
}

static inline uint64_t hash(EbpWorld *world) {
    uint64_t result;
    OK(ebp_hash(world, &result));
    return result;
}

/* Steps until there is an event of that kind. Its texts last until the next `ebp_events`. */
static inline EbpEvent await_event(EbpWorld *world, EbpEventKind kind) {
    for (int tick = 0;; tick++) {
        const EbpEvent *events;
        size_t count;
        CHECK(tick < 600);
        run(world, 1);
        OK(ebp_events(world, &events, &count));
        for (size_t i = 0; i < count; i++) {
            if (events[i].kind == kind) return events[i];
        }
    }
}
