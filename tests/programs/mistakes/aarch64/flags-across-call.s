// expect: check. A branch tests flags that the call in between has changed.
        .text
        .global _start
_start:
        ldr     x0, [sp]
        cmp     x0, #1
        bl      f                           // <-- or here
        b.eq    1f                          // <-- here
        nop
1:
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        cmp     x0, #7
        cset    x0, eq
        ret
