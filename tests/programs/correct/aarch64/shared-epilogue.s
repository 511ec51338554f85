// Two functions share an epilogue, and one branches to an exit in _start.
        .text
        .global _start
_start:
        ldr     x0, [sp]
        bl      one
        bl      two
leave:
        mov     x0, #0
        mov     x8, #93
        svc     #0
one:
        stp     x19, x30, [sp, #-16]!
        mov     x19, x0
        cbz     x0, leave
        bl      two
        add     x0, x0, x19
        b       out
two:
        stp     x19, x30, [sp, #-16]!
        add     x19, x0, #1
        mov     x0, x19
out:
        ldp     x19, x30, [sp], #16
        ret
