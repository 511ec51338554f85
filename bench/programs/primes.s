@ Reads a number of rounds. Each sieves the primes below LIMIT and prints their
@ count, and makes one system call of its own and one through the C library.

        .syntax unified
        .equ    LIMIT,          30000
        .equ    SYS_GETPID,     20

        .section .rodata
number: .asciz  "%d"
line:   .asciz  "%d\n"

        .bss
rounds: .skip   4
struck: .skip   LIMIT

        .text
        .global main
main:   push    {r4, r5, r7, lr}
        ldr     r0, =number
        ldr     r1, =rounds
        bl      scanf
        ldr     r4, =rounds
        ldr     r4, [r4]
.Lround:
        bl      count_primes
        mov     r1, r0
        ldr     r0, =line
        bl      printf
        mov     r0, #0
        bl      fflush
        mov     r7, #SYS_GETPID
        svc     #0
        subs    r4, r4, #1
        bgt     .Lround
        mov     r0, #0
        pop     {r4, r5, r7, pc}

@ count_primes: the sieve of Eratosthenes.
@   out  r0  how many there are below LIMIT
count_primes:
        push    {r4, lr}
        ldr     r4, =LIMIT
        ldr     r0, =struck
        mov     r1, #0
        mov     r2, r4
        bl      memset
        mov     ip, r0
        mov     r0, #0
        mov     r1, #2
.Lcandidate:
        ldrb    r2, [ip, r1]
        cmp     r2, #0
        bne     .Lnext
        add     r0, r0, #1
        mov     r2, r1
        mov     r3, #1
.Lstrike:
        strb    r3, [ip, r2]
        add     r2, r2, r1
        cmp     r2, r4
        blo     .Lstrike
.Lnext:
        add     r1, r1, #1
        cmp     r1, r4
        blo     .Lcandidate
        pop     {r4, pc}
