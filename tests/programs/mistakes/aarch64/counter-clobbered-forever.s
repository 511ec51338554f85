// expect: run. The callee resets the caller's loop counter.
        .text
        .global _start
_start:
        mov     x19, #0
loop:
        bl      f
        add     x19, x19, #1
        cmp     x19, #5
        b.lt    loop
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        mov     x19, #0                     // <-- here
        ret
