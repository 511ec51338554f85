// expect: check. x19 is written again after it has been restored.
        .text
        .global _start
_start:
        bl      f
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        str     x19, [sp, #-16]!
        mov     x19, #1
        ldr     x19, [sp], #16
        add     x19, x19, #1                // <-- here
        ret                                 // <-- or here
