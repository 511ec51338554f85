// expect: check. A double is kept in d1 across sqrt.
        .text
        .global main
main:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        fmov    d0, #4.0
        fmov    d1, #1.0
        bl      sqrt                        // <-- or here
        fadd    d0, d0, d1                  // <-- here
        mov     w0, #0
        ldp     x29, x30, [sp], #16
        ret
