// expect: run. A block is freed twice.
        .text
        .global main
main:
        stp     x19, x30, [sp, #-16]!
        mov     x0, #8
        bl      malloc
        mov     x19, x0
        bl      free
        mov     x0, x19
        bl      free                        // <-- here
        ldp     x19, x30, [sp], #16
        ret
