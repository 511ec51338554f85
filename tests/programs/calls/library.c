/* What coursework asks of the C library, in so far as that makes system calls. */
#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

int main(void) {
    char text[4096] = "";
    struct stat status;
    sigjmp_buf place;

    printf("%p\n", fopen("missing.txt", "r"));
    perror("missing.txt");
    FILE *file = tmpfile();
    fputs("kept nowhere", file);
    rewind(file);
    puts(fgets(text, sizeof text, file));
    puts(getcwd(text, sizeof text));

    file = fopen("draft.txt", "a+");
    fputs("one\n", file);
    fflush(file);
    printf("%ld %d\n", ftell(file), access("draft.txt", R_OK));
    printf("%d\n", rename("draft.txt", "final.txt"));
    printf("%d\n", remove("final.txt"));
    fputs("two\n", file);
    fflush(file);
    fstat(fileno(file), &status);
    printf("%ld %ld\n", (long)status.st_size, (long)status.st_nlink);

    char *block = strcpy(malloc(1 << 20), "moved");
    puts(realloc(block, 4 << 20));
    printf("%d %d %d\n", clock() < 600 * CLOCKS_PER_SEC, isatty(1), sigsetjmp(place, 1));
    usleep(1);

    freopen("log.txt", "w", stdout);
    puts("logged");
    return 3;
}
