// Links two nodes, and then reads through a null pointer.
        .equ    VALUE, 0
        .equ    NEXT, 8
        .equ    tries, 16
head    .req    x19
        .data
format: .string "%d"
        .text
        .global main
main:   stp     x29, x30, [sp, -32]!
        mov     x29, sp
        mov     w9, -7
        str     w9, [x29, tries]
        mov     x0, 0
        bl      push
        bl      push
        mov     head, x0
        ldr     x0, =format
        ldr     w1, [x29, tries]
        bl      printf
walk:   ldr     head, [head, NEXT]
        b       walk

push:   stp     x29, x30, [sp, -32]!
        str     x19, [sp, 16]
        mov     x19, x0
        mov     x0, 16
        bl      malloc
        mov     x9, 42
        str     x9, [x0, VALUE]
        str     x19, [x0, NEXT]
        ldr     x19, [sp, 16]
        ldp     x29, x30, [sp], 32
        ret
