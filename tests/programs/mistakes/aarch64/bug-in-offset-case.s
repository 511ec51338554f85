// expect: check. One case of a table of offsets changes x20 without saving it.
        .text
        .global _start
_start:
        mov     x0, #0
        bl      f
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        adr     x1, offsets
        ldrsw   x2, [x1, x0, lsl #2]
        add     x1, x1, x2
        br      x1
offsets:
        .word   zero - offsets, one - offsets
zero:
        mov     x0, #1
        ret
one:
        mov     x20, #2                     // <-- here
        ret
