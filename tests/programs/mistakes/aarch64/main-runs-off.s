// expect: run. main has no ret.
        .text
        .global main
main:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        adr     x0, text
        bl      puts
        mov     w0, #0
        ldp     x29, x30, [sp], #16         // <-- here
        .section .rodata
text:   .asciz  "hi"
