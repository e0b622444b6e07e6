// Makes the engine's fsync slow. It lasts 2.5 s, and then for as long as the file `~/disk-stalled` exists.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static void delay(void) {
    if (strcmp(program_invocation_short_name, "frugal") != 0) return;
    char path[4096];
    snprintf(path, sizeof path, "%s/sync-began", getenv("HOME"));
    close(open(path, O_CREAT | O_WRONLY, 0600));
    usleep(2500 * 1000);
    snprintf(path, sizeof path, "%s/disk-stalled", getenv("HOME"));
    while (access(path, F_OK) == 0) usleep(10 * 1000);
}

int fsync(int file) {
    delay();
    return syscall(SYS_fsync, file);
}

int fdatasync(int file) {
    delay();
    return syscall(SYS_fdatasync, file);
}
