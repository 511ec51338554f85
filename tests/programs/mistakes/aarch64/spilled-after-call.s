// expect: check. x9 is put on the stack only after the call that overwrote it.
        .text
        .global _start
_start:
        mov     x9, #1
        bl      f                           // <-- or here
        str     x9, [sp, #-16]!             // <-- here
        ldr     x0, [sp], #16
        mov     x8, #93
        svc     #0
f:
        mov     x9, #2
        ret
