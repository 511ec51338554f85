// expect: run. The epilogue releases more than the prologue took.
        .text
        .global main
main:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        bl      f
        ldp     x29, x30, [sp], #16
        ret
f:
        stp     x29, x30, [sp, #-16]!
        ldp     x29, x30, [sp], #32         // <-- here
        ret                                 // <-- or here
