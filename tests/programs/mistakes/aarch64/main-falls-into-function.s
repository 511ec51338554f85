// expect: check. main has no ret, and runs on into a helper.
        .text
        .global main
main:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        mov     x0, #1
        bl      f
        ldp     x29, x30, [sp], #16         // <-- here
f:
        sub     x0, x0, #1
        ret
