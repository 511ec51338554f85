// Vector registers saved whole, lanes, and a flush before a raw exit.
        .text
        .global main
main:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        bl      sum
        adr     x0, text
        bl      puts
        mov     x0, #0
        bl      fflush
        mov     x0, #0
        mov     x8, #93
        svc     #0
sum:
        sub     sp, sp, #64
        stp     q8, q9, [sp]
        add     x9, sp, #32
        st1     {v10.2d, v11.2d}, [x9]
        movi    v8.4s, #1
        dup     v9.4s, wzr
        mov     v10.16b, v8.16b
        add     v11.4s, v9.4s, v10.4s
        addv    s0, v11.4s
        umov    w0, v0.s[0]
        ld1     {v10.2d, v11.2d}, [x9]
        ldp     q8, q9, [sp]
        add     sp, sp, #64
        ret
text:   .asciz  "hi"
