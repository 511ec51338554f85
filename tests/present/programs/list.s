// A linked list on the heap, and locals at named offsets.

        .data
head:   .quad   0
grid:   .word   1, 2, 3, 4, 5, 6
format: .string "%d"

        .equ    VALUE, 0
        .equ    WEIGHT, 4
        .equ    NEXT, 8
        .equ    NODE, 16

i_s = 16
mean_s = 24
squares_s = 32
name_s = 64
alloc = -(16 + 64) & -16

        .text
        .global main
main:   stp     x29, x30, [sp, alloc]!
        mov     x29, sp
        fmov    d0, 2.5
        str     d0, [x29, mean_s]
        add     x0, x29, name_s
        ldr     x1, =format
        mov     w2, 31415
        bl      sprintf
        str     wzr, [x29, i_s]
fill:   ldr     w1, [x29, i_s]
        mul     w0, w1, w1
        neg     w0, w0
        add     x2, x29, squares_s
        str     w0, [x2, w1, sxtw 2]
        add     w1, w1, 1
        str     w1, [x29, i_s]
        bl      push
        ldr     w1, [x29, i_s]
        cmp     w1, 3
        b.lt    fill
built:  ldr     x0, =head
        ldr     x0, [x0]
        ldr     x0, [x0, NEXT]
        ldr     x0, [x0, NEXT]
        bl      free                    // frees
freed:  mov     x0, 100
        bl      malloc
again:  bl      smash
        mov     w0, 0
        ldp     x29, x30, [sp], -alloc
        ret

push:   stp     x29, x30, [sp, -32]!
        str     w0, [sp, 16]
        mov     x0, NODE
        bl      malloc
        ldr     w1, [sp, 16]
        str     w1, [x0, VALUE]
        scvtf   s0, w1
        str     s0, [x0, WEIGHT]
        ldr     x2, =head
        ldr     x3, [x2]
        str     x3, [x0, NEXT]
        str     x0, [x2]
        ldp     x29, x30, [sp], 32
        ret

smash:  stp     x29, x30, [sp, -16]!
        sub     sp, sp, 16
        mov     x0, 0
        mov     x1, 7
1:      str     x1, [sp, x0, lsl 3]     // overruns
        add     x0, x0, 1
        cmp     x0, 4
        b.lt    1b
hurt:   add     sp, sp, 16
        ldp     x29, x30, [sp], 16
lost:   ret
