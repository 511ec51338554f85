@ It doubles `total` by a call, prints the word's four bytes, and exits with it.
        .data
total:  .word   21
        .text
        .global _start
_start: ldr     r4, =total
        ldr     r0, [r4]
        bl      double
store:  str     r0, [r4]
print:  mov     r0, #1
        mov     r1, r4
        mov     r2, #4
        mov     r7, #4                  @ write
        svc     #0
        ldr     r0, [r4]
        mov     r7, #1                  @ exit
        svc     #0

double: add     r0, r0, r0
        bx      lr
