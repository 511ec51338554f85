// expect: check. A local is initialised from a register that was never set.
        .text
        .global _start
_start:
        bl      f
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        sub     sp, sp, #16
        str     w9, [sp, #12]               // <-- here
        ldr     w0, [sp, #12]
        add     w0, w0, #1                  // <-- or here
        add     sp, sp, #16
        ret
