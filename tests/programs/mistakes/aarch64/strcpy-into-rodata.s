// expect: run. strcpy writes to a string in .rodata.
        .text
        .global main
main:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        ldr     x0, =to                     // <-- or here
        ldr     x1, =from
        bl      strcpy                      // <-- here
        ldp     x29, x30, [sp], #16
        ret
        .section .rodata
to:     .asciz  "aaaa"
from:   .asciz  "bb"
