// expect: check. A call comes after the epilogue has restored x30.
        .text
        .global _start
_start:
        ldr     x0, [sp]
        bl      f
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        bl      g
        ldp     x29, x30, [sp], #16
        tbz     x0, #9, 1f
        bl      g                           // <-- here
1:
        ret
g:
        ret
