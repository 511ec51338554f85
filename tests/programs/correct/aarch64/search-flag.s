// A loop sets a register and a flag, and only the flag's path reads the register.
        .text
        .global _start
_start:
        ldr     x0, =items
        mov     x1, #3
        bl      find
        mov     x0, #0
        mov     x8, #93
        svc     #0
find:
        mov     x2, #0
        mov     x4, #0
1:
        ldr     x3, [x0, x2, lsl #3]
        cmp     x3, #2
        b.ne    2f
        mov     x9, x2
        mov     x4, #1
2:
        add     x2, x2, #1
        cmp     x2, x1
        b.lt    1b
        mov     x0, #-1
        cmp     x4, #1
        b.ne    3f
        mov     x0, x9
3:
        ret
        .data
items:  .quad   1, 2, 3
