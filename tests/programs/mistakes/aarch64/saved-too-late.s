// expect: check. x19 is saved after it has been changed.
        .text
        .global _start
_start:
        mov     x0, #1
        bl      f
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        mov     x19, x0                     // <-- here
        str     x19, [sp, #-16]!
        add     x0, x19, #1
        ldr     x19, [sp], #16
        ret
