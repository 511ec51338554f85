// expect: run. A null pointer waits in a local before it is used.
        .text
        .global _start
_start:
        mov     x0, #0                      // <-- or here
        bl      f
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        sub     sp, sp, #16
        str     x0, [sp, #8]
        ldr     x1, [sp, #8]
        ldr     w0, [x1, #4]                // <-- here
        add     sp, sp, #16
        ret
