// expect: run. A recursion with no base case runs out of stack inside snprintf.
        .text
        .global main
main:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        bl      down
        ldp     x29, x30, [sp], #16
        ret
down:
        stp     x29, x30, [sp, #-64]!
        mov     x29, sp
        add     x0, sp, #16
        mov     x1, #8
        adr     x2, text
        bl      snprintf
        bl      down                        // <-- here
        ldp     x29, x30, [sp], #64
        ret
text:   .asciz  "x"
