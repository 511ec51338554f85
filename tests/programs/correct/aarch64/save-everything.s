// A helper that keeps every register it uses, so that its caller loses nothing.
        .text
        .global _start
_start:
        mov     x19, #3
1:
        bl      dot
        subs    x19, x19, #1
        b.ne    1b
        mov     x9, #4
        str     x9, [sp, #-16]!
        bl      dot
        ldr     x9, [sp], #16
        mov     x0, x9
        mov     x8, #93
        svc     #0
dot:
        stp     x0, x1, [sp, #-48]!
        stp     x2, x8, [sp, #16]
        stp     x9, x10, [sp, #32]
        mov     x0, #1
        adr     x1, text
        mov     x2, #1
        mov     x8, #64
        svc     #0
        ldp     x9, x10, [sp, #32]
        ldp     x2, x8, [sp, #16]
        ldp     x0, x1, [sp], #48
        ret
text:   .ascii  "."
