// expect: check. The frame is too small, so x19 is saved in the caller's frame and never loaded back.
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
        str     x19, [sp, #16]
        mov     x19, #1                     // <-- or here
        ldp     x29, x30, [sp], #16
        ret                                 // <-- here
