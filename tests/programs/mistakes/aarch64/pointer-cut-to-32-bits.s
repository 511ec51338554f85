// expect: run. A pointer is copied through a w register.
        .text
        .global _start
_start:
        ldr     x0, [sp, #8]
        orr     x0, x0, #0x40000000
        mov     w1, w0                      // <-- or here
        ldr     x2, [x1]                    // <-- here
        mov     x0, #0
        mov     x8, #93
        svc     #0
