// expect: run. A function pointer is still null when it is called.
        .text
        .global _start
_start:
        bl      f
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        ldr     x9, =handler
        ldr     x9, [x9]                    // <-- or here
        blr     x9                          // <-- here
        ldp     x29, x30, [sp], #16
        ret
        .data
handler:
        .quad   0
