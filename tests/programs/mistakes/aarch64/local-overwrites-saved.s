// expect: check. A local is given the slot where x19 was saved.
        .text
        .global _start
_start:
        mov     x0, #1
        bl      f
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        stp     x29, x30, [sp, #-32]!
        mov     x29, sp
        str     x19, [x29, #16]
        mov     x19, x0
        str     w0, [x29, #20]              // <-- here
        ldr     x19, [x29, #16]             // <-- or here
        ldp     x29, x30, [sp], #32
        ret
