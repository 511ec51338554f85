// expect: check. A rare path returns without the epilogue.
        .text
        .global _start
_start:
        ldr     x0, [sp]
        bl      f
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        stp     x29, x30, [sp, #-32]!
        stp     x19, x20, [sp, #16]
        mov     x19, x0
        cmp     x0, #99
        b.eq    rare                        // <-- or here
        bl      g
        ldp     x19, x20, [sp, #16]
        ldp     x29, x30, [sp], #32
        ret
rare:
        mov     x0, #0
        ret                                 // <-- here
g:
        ret
