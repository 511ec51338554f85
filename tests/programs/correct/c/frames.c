/* Frames of every shape: variable, huge, over-aligned, variadic, and left by longjmp. */
#include <alloca.h>
#include <assert.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct big { long a[6]; };
struct pair { long first, second; };
struct point { double x, y, z; };
static jmp_buf back;

int variable(int n) {
    int total = 0;
    for (int i = 1; i < n; i++) {
        char text[i + 20];
        total += snprintf(text, sizeof text, "%d", i);
    }
    return total;
}

void growing(int n) { while (n--) puts(memset(alloca(32), 0, 32)); }
int huge(int n) { char text[100000]; fgets(text, n, stdin); return text[n]; }
int aligned(void) { _Alignas(128) char text[128]; return puts(fgets(text, 9, stdin)); }

double total(int n, ...) {
    va_list rest;
    double sum = 0;
    va_start(rest, n);
    while (n--) sum += n % 2 ? va_arg(rest, int) : va_arg(rest, double);
    va_end(rest);
    return sum;
}

__attribute__((noinline)) struct big fill(long n) { return (struct big){{n, n + 1}}; }
__attribute__((noinline)) struct pair split(struct big b) { return (struct pair){b.a[0], b.a[5]}; }
__attribute__((noinline)) struct point turn(struct point p) { return (struct point){p.y, p.z, p.x}; }
__attribute__((noinline)) long ten(long a, long b, long c, long d, long e, long f, long g, long h,
                                   long i, long j) { return a + b + c + d + e + f + g + h + i * j; }
__attribute__((noinline)) static void leave(int n) { if (n > 3) longjmp(back, n); }

int main(int count, char **words) {
    assert(words[0]);
    if (setjmp(back)) return 1;
    leave(count);
    struct pair p = split(fill(count));
    struct point q = turn((struct point){1, 2, count});
    printf("%f %f %d %d %d %d %d %d %d %d\n", q.z, total(2, 1, 2.0), 1, 2, 3, 4, 5, 6, 7, 8);
    return ten(1, 2, 3, 4, 5, 6, 7, 8, p.first, p.second);
}

__attribute__((noinline)) struct pair constant(long *to) { *to = 7; return (struct pair){0, 7}; }
long second(long *to, long n) { return constant(to).second + n; }
void leave_at_once(void) { puts("dropped on purpose"); _Exit(1); }
