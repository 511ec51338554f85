// expect: run. A null pointer is passed down two calls to strlen.
        .text
        .global main
main:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        mov     x0, #0                      // <-- or here
        bl      outer
        ldp     x29, x30, [sp], #16
        ret
outer:
        stp     x19, x30, [sp, #-16]!
        mov     x19, x0
        mov     x0, x19
        bl      inner
        ldp     x19, x30, [sp], #16
        ret
inner:
        str     x30, [sp, #-16]!
        bl      strlen                      // <-- here
        ldr     x30, [sp], #16
        ret
