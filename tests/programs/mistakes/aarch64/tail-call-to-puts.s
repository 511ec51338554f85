// expect: run. A tail call gives puts a number.
        .text
        .global main
main:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        mov     x0, #7                      // <-- or here
        bl      say                         // <-- or here
        ldp     x29, x30, [sp], #16
        ret
say:
        b       puts                        // <-- here
