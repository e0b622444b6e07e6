// While the file `~/tear-write` exists, one of the engine's writes to a database's log stops halfway. The engine and
// its host then stand still, as in a power cut, and `~/write-torn` appears.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

// Far enough into a large transaction that whole pages of it are already on disk.
#define WHOLE_PAGES 30
#define PAGE_BYTES 4096

static int is_armed_for(int file) {
    if (strcmp(program_invocation_short_name, "frugal") != 0) return 0;
    char path[4096], target[4096] = {0};
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    if (readlink(path, target, sizeof target - 1) < 0 || !strstr(target, ".db-wal")) return 0;
    snprintf(path, sizeof path, "%s/tear-write", getenv("HOME"));
    return access(path, F_OK) == 0;
}

ssize_t pwrite64(int file, const void *bytes, size_t count, off64_t offset) {
    static int pages;
    if (count >= PAGE_BYTES && is_armed_for(file) && ++pages > WHOLE_PAGES) {
        syscall(SYS_pwrite64, file, bytes, count / 2, offset);
        kill(getppid(), SIGSTOP);
        char path[4096];
        snprintf(path, sizeof path, "%s/write-torn", getenv("HOME"));
        close(open(path, O_CREAT | O_WRONLY, 0600));
        for (;;) raise(SIGSTOP);
    }
    return syscall(SYS_pwrite64, file, bytes, count, offset);
}

ssize_t pwrite(int file, const void *bytes, size_t count, off_t offset) {
    return pwrite64(file, bytes, count, offset);
}
