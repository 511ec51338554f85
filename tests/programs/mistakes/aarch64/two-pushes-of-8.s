// expect: check. Registers are pushed eight bytes at a time.
        .text
        .global _start
_start:
        bl      f
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        str     x19, [sp, #-8]!             // <-- here
        str     x20, [sp, #-8]!
        mov     x19, #1
        ldr     x20, [sp], #8
        ldr     x19, [sp], #8
        ret
