// expect: run. A function follows the data with no .text before it.
        .text
        .global _start
_start:
        bl      f
        mov     x0, #0
        mov     x8, #93
        svc     #0
        .data                               // <-- or here
n:      .word   1
f:
        mov     x0, #1                      // <-- here
        ret
