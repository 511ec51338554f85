// expect: run. A long word overflows a local buffer, over the return address.
        .text
        .global main
main:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        bl      ask
        ldp     x29, x30, [sp], #16
        ret
ask:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        sub     sp, sp, #16
        adr     x0, text
        mov     x1, sp
        bl      scanf                       // <-- here
        add     sp, sp, #16
        ldp     x29, x30, [sp], #16         // <-- or here
        ret                                 // <-- or here
text:   .asciz  "%s"
