// expect: check. An argument in x1 is used again after a call that overwrites it.
        .text
        .global _start
_start:
        mov     x0, #2
        mov     x1, #3
        bl      f
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        bl      g                           // <-- or here
        add     x0, x0, x1                  // <-- here
        ldp     x29, x30, [sp], #16
        ret
g:
        mov     x1, #10
        mul     x0, x0, x1
        ret
