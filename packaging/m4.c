/* What m4 needs beyond posix.c. */

#include <stdbool.h>
#include <stdlib.h>

_Noreturn void m4_failure(int error, const char *format, ...);

/* `syscmd` and `esyscmd` would only warn, and the build would go on without their text. */
static _Noreturn void refuse(const char *macro)
{
    m4_failure(0, "%s cannot run a command with the build tools of asmlab_tools", macro);
}

int execute(const char *macro, const char *path, const char *const *arguments, const char *folder,
            bool ignores_sigpipe, bool no_input, bool no_output, bool no_errors, bool is_slave,
            bool exits_on_error, int *signal)
{
    refuse(macro);
}

int create_pipe_in(const char *macro, const char *path, const char *const *arguments,
                   const char *folder, const char *input, bool no_errors, bool is_slave,
                   bool exits_on_error, int ends[1])
{
    refuse(macro);
}

int wait_subprocess(int child, const char *macro, bool ignores_sigpipe, bool no_errors,
                    bool is_slave, bool exits_on_error, int *signal)
{
    refuse(macro);
}

/* Its library's version trusts no variable here, so a large diversion would find no $TMPDIR. */
char *secure_getenv(const char *name) { return getenv(name); }

/* With no child, signal or second thread, these have nothing to do. */
int rpl_fcntl(int descriptor, int action, ...) { return 0; }
int sigaction(int signal, const void *action, void *previous) { return 0; }
int flockfile(void *file) { return 0; }
int funlockfile(void *file) { return 0; }
void call_once(void *flag, void (*function)(void)) {}
int mtx_init(void *lock, int kind) { return 0; }
int mtx_lock(void *lock) { return 0; }
int mtx_unlock(void *lock) { return 0; }

__attribute__((constructor)) static void name_the_program(void)
{
    extern char *program_invocation_short_name;
    program_invocation_short_name = "m4";
}
