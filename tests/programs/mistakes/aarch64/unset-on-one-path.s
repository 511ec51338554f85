// expect: check. x9 is set only when the argument is positive.
        .text
        .global _start
_start:
        ldr     x0, [sp]
        bl      f
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        cmp     x0, #0
        b.le    1f                          // <-- or here
        mov     x9, #1
1:
        add     x0, x0, x9                  // <-- here
        ret
