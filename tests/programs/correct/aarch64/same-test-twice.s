// A register is set, saved or pushed under a test that is later repeated.
        .text
        .global _start
_start:
        ldr     x0, [sp]
        bl      pick
        bl      flag
        bl      best
        mov     x0, #0
        mov     x8, #93
        svc     #0
pick:
        cmp     x0, #3
        b.lt    1f
        mov     x9, #7
        str     x19, [sp, #-16]!
        mov     x19, #1
1:
        cmp     x0, #3
        b.lt    2f
        add     x0, x9, x19
        ldr     x19, [sp], #16
2:
        ret
flag:
        mov     w10, #0
        cbz     x0, 1f
        mov     x9, #5
        mov     w10, #1
1:
        cbz     w10, 2f
        mov     x0, x9
2:
        ret
best:
        mov     x1, #0
1:
        cmp     x1, #4
        b.ge    2f
        add     x9, x1, x0
        add     x1, x1, #1
        b       1b
2:
        mov     x0, x9
        ret
