/* Floating point, loops that vectorise, wide integers, callbacks and recursion. */
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct node { struct node *left, *right; int key; unsigned red : 1, depth : 5; };

void scale(float *restrict to, const float *restrict from, float by) {
    for (int i = 0; i < 64; i++) to[i] += from[i] * by;
}
int dot(const short *a, const short *b) {
    int sum = 0;
    for (int i = 0; i < 64; i++) sum += a[i] * b[i];
    return sum;
}
void grey(unsigned char *restrict to, const unsigned char *restrict rgb) {
    for (int i = 0; i < 64; i++) to[i] = (rgb[3 * i] + rgb[3 * i + 1] + rgb[3 * i + 2]) / 3;
}
double integrate(double (*f)(double), double from, double to, int steps) {
    double sum = 0, width = (to - from) / steps;
    for (int i = 0; i < steps; i++) sum += f(from + i * width) * sin(i) * cos(i) + sqrt(sum);
    return sum * width;
}
long double wide(long double a, long double b) { return a * b + a / b; }
double complex spin(double complex a, double complex b) { return cexp(a * b) / b; }
#ifdef __SIZEOF_INT128__
__int128 ratio(__int128 a, __int128 b) { return a / b + a % b; }
#endif
long digits(long n) { ldiv_t d = ldiv(n, 10); return d.quot + d.rem; }
int count_up(_Atomic int *n) { return ++*n + __builtin_popcount(*n); }
static int order(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
__attribute__((noinline)) static int small(int n) { return n * 3 + 1; }
int keeps_temporaries(int a, int b, int c) { return small(a) + small(b) * c + a * b; }
int height(struct node *n) {
    if (!n) return 0;
    int left = height(n->left), right = height(n->right);
    n->depth = left;
    return 1 + (left > right ? left : right);
}
int is_odd(unsigned n);
int is_even(unsigned n) { return n == 0 || is_odd(n - 1); }
int is_odd(unsigned n) { return n != 0 && is_even(n - 1); }

int main(void) {
    int items[] = {3, 1, 2};
    qsort(items, 3, sizeof *items, order);
    printf("%d %f\n", items[0], integrate(exp, 0, 1, 10));
}
