// expect: check. Only a rare path makes a call, and x30 is not saved.
        .text
        .global _start
_start:
        ldr     x0, [sp]
        bl      f
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        cmp     x0, #50
        b.lt    1f
        bl      g                           // <-- here
        bl      g
1:
        ret
g:
        ret
