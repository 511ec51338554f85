@ A fraction in its lowest terms. Write both functions.

        .cpu    cortex-a7                       @ a Pi 2 or later, which can divide
        .syntax unified
        .text

@ gcd: the greatest common divisor of two unsigned words.
@   in   r0  a
@        r1  b
@   out  r0
        .global gcd
        .type   gcd, %function
gcd:
        @ Your code goes here.
        bx      lr
        .size   gcd, . - gcd

@ simplify: divides both terms of a fraction by their greatest common divisor, which `gcd` finds.
@   in   r0  the address of two unsigned words: the numerator, and a denominator that is not 0
        .global simplify
        .type   simplify, %function
simplify:
        @ Your code goes here.
        bx      lr
        .size   simplify, . - simplify
