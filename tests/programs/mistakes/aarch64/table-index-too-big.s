// expect: run. The index runs past a jump table.
        .text
        .global _start
_start:
        mov     x0, #2
        bl      f
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        ldr     x1, =table
        ldr     x1, [x1, x0, lsl #3]        // <-- or here
        br      x1                          // <-- here
zero:
        ret
one:
        ret
        .data
table:  .quad   zero, one, 77
