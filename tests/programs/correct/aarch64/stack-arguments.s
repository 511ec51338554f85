// A ninth argument on the stack, two results, and a result through x8.
        .text
        .global _start
_start:
        sub     sp, sp, #48
        mov     x9, #9
        str     x9, [sp]
        mov     x0, #1
        bl      ninth
        mov     x1, #3
        bl      divide
        add     x19, x0, x1
        add     x8, sp, #16
        bl      triple
        mov     x1, #77
        str     x1, [sp]
        bl      pair
        add     x0, x0, x1
        add     sp, sp, #48
        mov     x8, #93
        svc     #0
ninth:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        ldr     x9, [x29, #16]
        add     x0, x0, x9
        ldp     x29, x30, [sp], #16
        ret
divide:
        udiv    x2, x0, x1
        msub    x1, x2, x1, x0
        mov     x0, x2
        ret
triple:
        stp     xzr, xzr, [x8]
        str     xzr, [x8, #16]
        ret
pair:
        mov     x0, #1
        mov     x1, #2
        ret
