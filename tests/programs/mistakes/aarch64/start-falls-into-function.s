// expect: run. _start has no exit, and runs on into the function that it called.
        .text
        .global _start
_start:
        mov     x0, #1
        bl      f                           // <-- here
f:
        add     x0, x0, #1
        ret
