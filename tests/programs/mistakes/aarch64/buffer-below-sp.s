// expect: check. scanf is given a variable below sp, where its own frame goes.
        .text
        .global main
main:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        cmp     w0, #9
        b.ne    1f
        adr     x0, text
        sub     x1, x29, #8                 // <-- here
        bl      scanf                       // <-- or here
        ldr     w0, [x29, #-8]              // <-- or here
1:
        mov     w0, #0
        ldp     x29, x30, [sp], #16
        ret
text:   .asciz  "%d"
