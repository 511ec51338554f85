@ expect: check. fp is set with one offset, and sp is restored from it with another.
        .text
        .global main
main:   push    {r4, r5, fp, lr}
        add     fp, sp, #4
        mov     r0, #0
        sub     sp, fp, #12             @ <-- here
        pop     {r4, r5, fp, pc}
