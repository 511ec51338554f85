// expect: run. The outer loop never counts, and spends its time in a callee's loop.
        .text
        .global _start
_start:
        mov     x19, #0
again:
        bl      pause
        cmp     x19, #3                     // <-- or here
        b.lt    again                       // <-- here
        mov     x0, #0
        mov     x8, #93
        svc     #0
pause:
        mov     x0, #60000
1:
        subs    x0, x0, #1
        b.ne    1b
        ret
