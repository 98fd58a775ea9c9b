/* What the C stub does differently on each system. */

#include <stdio.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>

static void rest(int milliseconds) { Sleep(milliseconds); }
static int process_id(void) { return (int)GetCurrentProcessId(); }

/* The path is UTF-8, which `fopen` here does not take. */
static FILE *open_to_append(const char *path) {
    wchar_t wide[4096];
    MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, 4096);
    return _wfopen(wide, L"a");
}

/* It inherits all that it may, and is never let run. */
static int start_child(void) {
    wchar_t program[4096];
    STARTUPINFOW startup = {sizeof startup};
    PROCESS_INFORMATION child = {0};
    GetModuleFileNameW(NULL, program, 4096);
    CreateProcessW(program, NULL, NULL, NULL, TRUE, CREATE_SUSPENDED, NULL, NULL, &startup, &child);
    return (int)child.dwProcessId;
}

static void scribble(const char *text) {
    for (char *handle = (char *)4; handle < (char *)4096; handle += 4) {
        DWORD written;
        int is_standard = handle == GetStdHandle(STD_OUTPUT_HANDLE) || handle == GetStdHandle(STD_ERROR_HANDLE);
        if (!is_standard && GetFileType(handle) == FILE_TYPE_PIPE) WriteFile(handle, text, strlen(text), &written, NULL);
    }
}

#else
#include <unistd.h>

static void rest(int milliseconds) { usleep(1000 * milliseconds); }
static int process_id(void) { return getpid(); }
static FILE *open_to_append(const char *path) { return fopen(path, "a"); }

static int start_child(void) {
    int child = fork();
    while (child == 0) rest(500);
    return child;
}

static void write_to_a_broken_pipe(void) {
    int ends[2];
    if (pipe(ends) != 0) return;
    close(ends[0]);
    if (write(ends[1], "x", 1) < 0) close(ends[1]);
}

static void scribble(const char *text) {
    for (int descriptor = 3; descriptor < 256; descriptor++)
        if (write(descriptor, text, strlen(text)) < 0) continue;
}
#endif
