// Ways to clear a register that do not depend on what it held.
        .text
        .global _start
_start:
        eor     x1, x1, x1
        sub     w2, w2, w2
        and     x4, x4, xzr
        movi    v0.2d, #0
        eor     v1.16b, v1.16b, v1.16b
        fmov    d2, xzr
        mul     x5, x5, xzr
        movz    x6, #1, lsl #16
        movk    x6, #2
        fadd    d0, d0, d1
        fadd    d0, d0, d2
        add     x0, x1, x2
        add     x0, x0, x4
        add     x0, x0, x5
        add     x0, x0, x6
        mov     x8, #93
        svc     #0
