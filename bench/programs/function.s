// One link of a chain of functions; the benchmark fills in the names.
THIS:   stp     x29, x30, [sp, #-32]!
        mov     x29, sp
        stp     x19, x20, [sp, #16]
        mov     x19, x0
        mov     x20, #0
1:      cbz     x19, 3f
        sub     x0, x19, #1
        bl      NEXT
        cmp     x0, #10
        b.lt    2f
        add     x20, x20, x0
2:      lsr     x19, x19, #1
        b       1b
3:      mov     x0, x20
        ldp     x19, x20, [sp, #16]
        ldp     x29, x30, [sp], #32
        ret
