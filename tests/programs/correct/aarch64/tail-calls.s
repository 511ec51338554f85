// Tail calls: direct, conditional, through a register and into libc.
        .text
        .global main
main:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        mov     x0, #5
        bl      even
        bl      through
        bl      say
        mov     w0, #0
        ldp     x29, x30, [sp], #16
        ret
even:
        cbz     x0, 1f
        sub     x0, x0, #1
        b       odd
1:
        mov     x0, #1
        ret
odd:
        cbz     x0, 1f
        subs    x0, x0, #1
        b.ge    even
1:
        ret
through:
        adr     x16, odd
        br      x16
say:
        str     x19, [sp, #-16]!
        mov     x19, x0
        add     x1, x19, #1
        ldr     x0, =text
        ldr     x19, [sp], #16
        b       printf
        .data
text:   .asciz  "%ld\n"
