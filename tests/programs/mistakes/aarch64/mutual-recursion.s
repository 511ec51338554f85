// expect: run. Two functions call each other with no base case.
        .text
        .global _start
_start:
        mov     x0, #1
        bl      ping
        mov     x0, #0
        mov     x8, #93
        svc     #0
ping:
        str     x30, [sp, #-16]!
        bl      pong                        // <-- here
        ldr     x30, [sp], #16
        ret
pong:
        stp     x19, x30, [sp, #-32]!
        bl      ping                        // <-- or here
        ldp     x19, x30, [sp], #32
        ret
