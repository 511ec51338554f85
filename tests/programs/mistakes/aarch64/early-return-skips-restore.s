// expect: check. The return for a negative argument skips the restore of x19.
        .text
        .global _start
_start:
        ldr     x0, [sp]
        bl      f
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        sub     sp, sp, #16
        str     x19, [sp]
        mov     x19, x0
        tbnz    x0, #63, out                // <-- or here
        add     x0, x19, #1
        ldr     x19, [sp]
out:
        add     sp, sp, #16
        ret                                 // <-- here
