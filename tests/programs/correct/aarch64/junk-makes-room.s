// A push of an unset register makes room for a variable that scanf fills.
        .text
        .global main
main:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        str     x9, [sp, #-16]!
        adr     x0, text
        mov     x1, sp
        bl      scanf
        ldr     x1, [sp], #16
        adr     x0, text
        bl      printf
        bl      extremes
        sub     x0, x1, x0
        mov     w0, #0
        ldp     x29, x30, [sp], #16
        ret
extremes:
        mov     x0, #9
        mov     x1, #0
        mov     x2, #3
1:
        cmp     x2, x1
        csel    x1, x2, x1, gt
        subs    x2, x2, #1
        b.ne    1b
        ret
text:   .asciz  "%ld"
