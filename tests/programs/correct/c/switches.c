/* Several switches in one function, in loops, and with calls in their cases. */
#include <stdio.h>
#include <stdlib.h>

static int twice(int n) { return printf("%d", n) * 2; }

__attribute__((noreturn, noinline)) static void die(const char *why) {
    fprintf(stderr, "%s\n", why);
    exit(2);
}

int two_switches(int a, int b) {
    int r = 0;
    switch (a) {
    case 0: r = twice(b); break;
    case 1: r = b * 7; break;
    case 2: r = puts("two");
    case 3: r += rand(); break;
    case 4: return b;
    case 5: die("five");
    case 6: r = b ^ 99; break;
    case 7: r = putchar(b) + a; break;
    case 8: r = b / 3; break;
    case 9: r = getchar() - b; break;
    case 10: r = b << 4; break;
    case 11: r = twice(a) - b; break;
    }
    switch (b) {
    case 10: return r + twice(a);
    case 11: return r - a;
    case 12: return puts("x");
    case 13: return r * rand();
    case 14: abort();
    case 15: return a * r;
    case 16: return a / r;
    case 17: return a % r;
    case 18: return getchar() ^ r;
    case 19: return r >> a;
    case 20: return r << a;
    default: return r;
    }
}

long interpret(const unsigned char *code, long *stack) {
    for (long top = 0;;) {
        switch (*code++) {
        case 0: return top;
        case 1: top += *stack--; break;
        case 2: top -= *stack--; break;
        case 3: *++stack = top; break;
        case 4: top = *code++; break;
        case 5: printf("%ld", top); break;
        case 6: top *= top; break;
        case 7: top = interpret(code, stack); break;
        case 8: code += top; break;
        case 9: top = getchar(); break;
        case 10: top = ~top; break;
        case 11: top /= *stack; break;
        default: __builtin_unreachable();
        }
    }
}

int threaded(const char *code) {
    static void *next[] = {&&stop, &&up, &&show};
    int n = 0;
    goto *next[(int)*code++];
up: n++;
    goto *next[(int)*code++];
show: twice(n);
    goto *next[(int)*code++];
stop: return n;
}

int main(int count, char **words) { return two_switches(count, atoi(words[0])); }
