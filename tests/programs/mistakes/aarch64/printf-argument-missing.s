// expect: check. The second printf relies on x1 from before the first.
        .text
        .global main
main:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        adr     x0, text
        mov     x1, #1
        bl      printf                      // <-- or here
        adr     x0, text
        bl      printf                      // <-- here
        mov     w0, #0
        ldp     x29, x30, [sp], #16
        ret
text:   .asciz  "%d\n"
