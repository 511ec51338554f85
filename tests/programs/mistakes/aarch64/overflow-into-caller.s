// expect: run. A local array above the frame record overflows into main's record.
        .text
        .global main
main:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        bl      fill
        ldp     x29, x30, [sp], #16
        ret                                 // <-- or here
fill:
        stp     x29, x30, [sp, #-32]!
        mov     x29, sp
        add     x9, x29, #16
        mov     x10, #0
1:
        str     w10, [x9, x10, lsl #2]      // <-- here
        add     x10, x10, #1
        cmp     x10, #8
        b.lt    1b
        ldp     x29, x30, [sp], #32
        ret
