// Recursion whose base cases return before the prologue.
        .text
        .global _start
_start:
        mov     x0, #10
        bl      fib
        mov     x8, #93
        svc     #0
fib:
        cbz     x0, none
        cmp     x0, #1
        b.ne    more
        ret
more:
        stp     x29, x30, [sp, #-32]!
        stp     x19, x20, [sp, #16]
        mov     x19, x0
        sub     x0, x0, #1
        bl      fib
        mov     x20, x0
        sub     x0, x19, #2
        bl      fib
        add     x0, x0, x20
        ldp     x19, x20, [sp, #16]
        ldp     x29, x30, [sp], #32
none:
        ret
