@ Conditions on the same flags set a register on every path between them.
        .text
        .global _start
_start: ldr     r1, [sp]
        cmp     r1, #5
        movlt   r2, #0
        movge   r2, #1
        cmp     r1, #1
        movlt   r3, #-1
        moveq   r3, #0
        movgt   r3, #1
        add     r0, r2, r3
        mov     r7, #1
        svc     #0
