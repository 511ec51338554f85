// expect: check. Only the low half of x19 is saved.
        .text
        .global _start
_start:
        bl      f
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        str     w19, [sp, #-16]!            // <-- or here
        mov     w19, #1
        ldr     w19, [sp], #16              // <-- here
        ret
