// expect: run. A qsort callback follows the items as if they were pointers.
        .text
        .global main
main:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        ldr     x0, =items
        mov     x1, #2
        mov     x2, #8
        adr     x3, order
        bl      qsort
        ldp     x29, x30, [sp], #16
        ret
order:
        ldr     x0, [x0]                    // <-- or here
        ldr     x0, [x0]                    // <-- here
        ret
        .data
items:  .quad   5, 6
