// A loop pushes twenty values, and one addition releases them all.
        .text
        .global _start
_start:
        bl      f
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        mov     x1, #20
1:
        str     x1, [sp, #-16]!
        subs    x1, x1, #1
        b.ne    1b
        ldr     x0, [sp]
        add     sp, sp, #320
        ldp     x29, x30, [sp], #16
        ret
