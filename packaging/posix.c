/* The parts of POSIX that the tools expect and WASI lacks. Nothing here can start a process. */

#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wasi/libc-find-relpath.h>

enum { LONGEST_PATH = 8192, FIRST_FOLDER = 3 };

/* WASI has no working folder, so the host names one in $PWD. It writes folders with `/`. */
static const char *working_folder(void)
{
    const char *folder = getenv("PWD");
    return folder ? folder : "/";
}

char *getcwd(char *buffer, size_t size)
{
    if (!buffer)
        return strdup(working_folder());
    if (strlen(working_folder()) < size)
        return strcpy(buffer, working_folder());
    errno = ERANGE;
    return NULL;
}

/* A path from the root, with no `.` or `..`. On Windows its first part is the drive. The tools
   take a path with a drive for a relative one, so they may have put a folder before it. */
static bool resolve(const char *path, char resolved[LONGEST_PATH])
{
    bool is_windows = getenv("WINDOWS");
    const char *separators = is_windows ? "/\\" : "/";
    bool is_absolute = strspn(path, separators);

    char whole[LONGEST_PATH], *rest, *end = resolved;
    const char *start = is_absolute ? "" : working_folder();
    if (snprintf(whole, sizeof whole, "%s/%s", start, path) >= LONGEST_PATH - 1)
        return false;
    *end = '\0';
    for (char *part = strtok_r(whole, separators, &rest); part;
         part = strtok_r(NULL, separators, &rest)) {
        if (is_windows && isalpha(part[0]) && strcmp(part + 1, ":") == 0) {
            end = resolved + sprintf(resolved, "/%c:", toupper(part[0]));
        } else if (strcmp(part, "..") == 0) {
            end = end == resolved ? end : strrchr(resolved, '/');
            *end = '\0';
        } else if (strcmp(part, ".") != 0) {
            end += sprintf(end, "/%s", part);
        }
    }
    return true;
}

/* The C library asks this which of the host's open folders has a path, and under what name.
   Its own version knows no drives, and cannot follow `..` from one such folder to another. */
int __wasilibc_find_relpath_alloc(const char *path, const char **folder, char **name,
                                  size_t *room, int may_grow)
{
    char resolved[LONGEST_PATH];
    const char *within;
    if (!*path || !resolve(path, resolved)) {
        errno = *path ? ENAMETOOLONG : ENOENT;
        return -1;
    }
    int descriptor = __wasilibc_find_abspath(resolved, folder, &within);
    if (descriptor < 0) {
        /* A refusal would end a search of several folders. No file has an empty name. */
        descriptor = FIRST_FOLDER;
        within = "";
    }
    if (strlen(within) >= *room) {
        char *larger = may_grow ? realloc(*name, LONGEST_PATH) : NULL;
        if (!larger) {
            errno = ENOMEM;
            return -1;
        }
        *name = larger;
        *room = LONGEST_PATH;
    }
    strcpy(*name, within);
    return descriptor;
}

static int unsupported(void)
{
    errno = ENOSYS;
    return -1;
}

/* Weak, so that a tool's own replacement wins. */
#define STUB __attribute__((weak))

/* The host sets the modes of the files. */
STUB int umask(int mask) { return 0; }
STUB int chmod(const char *path, int mode) { return 0; }
STUB int fchmod(int descriptor, int mode) { return 0; }

STUB int chdir(const char *path) { return unsupported(); }
STUB int dup(int descriptor) { return unsupported(); }
STUB int dup2(int from, int to) { return unsupported(); }
STUB int pipe(int ends[2]) { return unsupported(); }
STUB int fork(void) { return unsupported(); }
STUB int execv(const char *path, char *const arguments[]) { return unsupported(); }
STUB int execvp(const char *name, char *const arguments[]) { return unsupported(); }
STUB int kill(int process, int signal) { return unsupported(); }
STUB int wait(int *status) { return unsupported(); }

STUB char *mktemp(char *template)
{
    unsupported();
    *template = '\0';
    return template;
}
