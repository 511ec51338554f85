// Strings, words and a literal pool between functions.
        .text
before: .asciz  "before\n"
        .balign 4
        .global _start
_start:
        b       over
inline: .word   0xd65f03c0, 7
over:
        ldr     w0, inline
        ldr     x1, =0x123456789
        bl      add_them
        mov     x0, #0
        mov     x8, #93
        svc     #0
        .ltorg
after:  .asciz  "x"
        .balign 16
add_them:
        add     x0, x0, x1
        .balign 32
        ret
