// A file of functions with no entry point, one with two names and one with two entries.
        .text
        .global length, size, add_one, add_any, maximum
length:
size:
        mov     x1, x0
1:
        ldrb    w2, [x1], #1
        cbnz    w2, 1b
        sub     x0, x1, x0
        sub     x0, x0, #1
        ret
add_one:
        mov     x1, #1
        b       add_any
add_any:
        add     x0, x0, x1
        ret
maximum:
        cmp     x0, x1
        csel    x0, x0, x1, gt
        ret
