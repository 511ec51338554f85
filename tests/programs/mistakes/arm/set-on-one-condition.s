@ expect: check. The two conditions leave out the case of equal values.
        .text
        .global _start
_start: ldr     r1, [sp]
        cmp     r1, #5
        movlt   r2, #0
        movgt   r2, #1
        add     r0, r2, #1              @ <-- here
        mov     r7, #1
        svc     #0
