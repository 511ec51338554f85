// Macros push every saved register, and the frame pointer releases the frame.
        .macro  push a, b
        stp     \a, \b, [sp, #-16]!
        .endm
        .macro  pop a, b
        ldp     \a, \b, [sp], #16
        .endm
        .text
        .global _start
_start:
        mov     x0, #3
        bl      f
        mov     x8, #93
        svc     #0
f:
        push    x29, x30
        push    x19, x20
        push    x27, x28
        push    d8, d9
        mov     x29, sp
        sub     sp, sp, #4096
        sub     sp, sp, #32
        mov     x9, #48
        sub     sp, sp, x9
        mov     x19, x0
        stur    x0, [x29, #-8]
        bl      g
        ldur    x0, [x29, #-8]
        mov     sp, x29
        pop     d8, d9
        pop     x27, x28
        pop     x19, x20
        pop     x29, x30
        ret
g:
        mov     x15, x30
        mov     x14, x19
        mov     x19, #1
        mov     x19, x14
        ret     x15
