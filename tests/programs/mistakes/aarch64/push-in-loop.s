// expect: check. A loop pushes on every pass, and only one pop follows.
        .text
        .global _start
_start:
        ldr     x0, [sp]
        bl      f
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        str     x0, [sp, #-16]!             // <-- here
        subs    x0, x0, #1
        b.gt    f
        ldr     x0, [sp], #16
        ret                                 // <-- or here
