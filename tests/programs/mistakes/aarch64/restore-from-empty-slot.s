// expect: check. x20 is loaded from a slot that nothing filled.
        .text
        .global _start
_start:
        bl      f
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        sub     sp, sp, #32
        str     x20, [sp, #8]               // <-- or here
        mov     x20, #1
        ldr     x20, [sp, #16]              // <-- here
        add     sp, sp, #32
        ret
