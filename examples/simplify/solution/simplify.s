@ The model answer: a fraction in its lowest terms.
@
@ Euclid's algorithm finds the greatest common divisor: whatever divides both a and b also divides
@ the remainder of a / b, so (a, b) can become (b, remainder) until b is 0.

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
        cmp     r1, #0
        bxeq    lr
        udiv    r2, r0, r1
        mls     r2, r2, r1, r0                  @ the remainder is a - quotient * b
        mov     r0, r1
        mov     r1, r2
        b       gcd
        .size   gcd, . - gcd

@ simplify: divides both terms of a fraction by their greatest common divisor.
@   in   r0  the address of two unsigned words: the numerator, and a denominator that is not 0
fraction .req   r4                              @ callee-saved, since it must outlast the call

        .global simplify
        .type   simplify, %function
simplify:
        push    {fraction, lr}                  @ two words keep sp a multiple of 8
        mov     fraction, r0

        ldm     fraction, {r0, r1}
        bl      gcd

        ldm     fraction, {r1, r2}
        udiv    r1, r1, r0
        udiv    r2, r2, r0
        stm     fraction, {r1, r2}

        pop     {fraction, pc}
        .size   simplify, . - simplify

        .unreq  fraction
