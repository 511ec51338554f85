// expect: check. x19 and x20 are restored in the wrong order.
        .text
        .global _start
_start:
        bl      f
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        stp     x19, x20, [sp, #-16]!
        mov     x19, #1
        mov     x20, #2
        ldp     x20, x19, [sp], #16         // <-- here
        ret
