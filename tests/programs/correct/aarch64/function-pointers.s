// Functions that are reached only through pointers, and a qsort callback.
        .text
        .global main
main:
        stp     x29, x30, [sp, #-32]!
        str     x19, [sp, #16]
        ldr     x19, =table
        mov     x0, #3
        ldr     x9, [x19, #8]
        blr     x9
        adr     x1, twice
        bl      apply
        ldr     x0, =items
        mov     x1, #3
        mov     x2, #4
        adr     x3, order
        bl      qsort
        mov     w0, #0
        ldr     x19, [sp, #16]
        ldp     x29, x30, [sp], #32
        ret
apply:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        blr     x1
        ldp     x29, x30, [sp], #16
        ret
twice:
        lsl     x0, x0, #1
        ret
square:
        mul     x0, x0, x0
        ret
order:
        ldr     w0, [x0]
        ldr     w1, [x1]
        sub     w0, w0, w1
        ret
        .data
table:  .quad   twice, square
items:  .word   3, 1, 2
