// expect: check. A frame of 24 bytes misaligns sp.
        .text
        .global main
main:
        stp     x29, x30, [sp, #-24]!       // <-- here
        mov     x29, sp
        str     xzr, [sp, #16]
        mov     w0, #0
        ldp     x29, x30, [sp], #24
        ret
