// Floats and doubles through libm, kept in d8 and d9 across calls.
        .text
        .global main
main:
        stp     x29, x30, [sp, #-32]!
        stp     d8, d9, [sp, #16]
        fmov    d8, #2.0
        fmov    d0, d8
        bl      sqrt
        fmov    d9, d0
        fcvt    s0, d0
        bl      half
        fcvt    d1, s0
        fadd    d0, d8, d9
        fcmp    d0, #0.0
        fcsel   d0, d0, d1, gt
        ldr     x0, =text
        bl      printf
        ldr     x0, =text
        bl      atof
        fmov    d1, d8
        bl      pow
        bl      lround
        mov     w0, #0
        ldp     d8, d9, [sp, #16]
        ldp     x29, x30, [sp], #32
        ret
half:
        fmov    s1, #0.5
        fmul    s0, s0, s1
        ret
        .data
text:   .asciz  "%f %5.2lf 100%%\n"
