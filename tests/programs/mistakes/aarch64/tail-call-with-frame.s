// expect: check. A rare path leaves by a tail call with its frame still on the stack.
        .text
        .global _start
_start:
        ldr     x0, [sp]
        bl      f
        bl      g
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        stp     x29, x30, [sp, #-16]!       // <-- or here
        cbnz    x0, 1f
        b       g                           // <-- here
1:
        ldp     x29, x30, [sp], #16
        ret
g:
        mov     x0, #1
        ret
