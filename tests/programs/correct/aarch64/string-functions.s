// Routines that keep a value in a result register, and take arguments in callee's order.
        .text
        .global main
main:
        stp     x29, x30, [sp, #-48]!
        mov     x29, sp
        stp     x19, x20, [sp, #16]
        cmp     w0, #2
        b.lt    usage
        ldr     x0, [x1, #8]
        bl      atoi
        b       go
usage:
        mov     w0, #3
go:
        mov     w19, w0
        add     x0, x29, #32
        mov     w1, w19
        bl      store
        bl      nothing
        bl      getchar
        cmp     w0, #-1
        ccmp    w19, #0, #4, ne
        cset    w1, eq
        adrp    x0, stdout
        ldr     x0, [x0, :lo12:stdout]
        mov     w2, w1
        adr     x1, text
        bl      fprintf
        ldp     x19, x20, [sp, #16]
        mov     w0, wzr
        ldp     x29, x30, [sp], #48
        ret
store:
        str     w1, [x0]
        ret
nothing:
        ret
text:   .asciz  "%d\n"
