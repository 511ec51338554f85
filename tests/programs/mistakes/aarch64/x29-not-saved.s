// expect: check. The frame pointer is set up without being saved.
        .text
        .global _start
_start:
        bl      f
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        str     x30, [sp, #-16]!
        mov     x29, sp                     // <-- here
        ldr     x30, [sp], #16
        ret
