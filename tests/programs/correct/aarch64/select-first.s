// The first pass of a loop sets a register that later passes read.
        .text
        .global _start
_start:
        mov     x1, #0
        ldr     x5, [sp]
1:
        cbz     x1, 2f
        cmp     x9, x5
        b.ge    3f
2:
        mov     x9, x5
3:
        add     x1, x1, #1
        cmp     x1, #5
        b.lt    1b
        mov     x0, x9
        mov     x8, #93
        svc     #0
