// expect: check. A rare path reaches a function by b, so its ret returns from _start.
        .text
        .global _start
_start:
        ldr     x0, [sp]
        cbnz    x0, 1f
        b       f                           // <-- here
1:
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        mov     x0, #1
        ret                                 // <-- or here
