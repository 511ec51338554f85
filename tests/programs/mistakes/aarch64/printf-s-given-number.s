// expect: run. printf's %s is given a number.
        .text
        .global main
main:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        bl      show
        ldp     x29, x30, [sp], #16
        ret
show:
        str     x30, [sp, #-16]!
        adr     x0, text
        mov     x1, #42                     // <-- or here
        bl      printf                      // <-- here
        ldr     x30, [sp], #16
        ret
text:   .asciz  "%s\n"
