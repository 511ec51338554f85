// expect: check. _start passes only one of two arguments.
        .text
        .global _start
_start:
        mov     x0, #1
        bl      f                           // <-- here
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        add     x0, x0, x1                  // <-- or here
        ret
