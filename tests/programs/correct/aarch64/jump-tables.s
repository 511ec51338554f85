// Tables of addresses, of offsets and of branches, in functions with frames.
        .text
        .global _start
_start:
        mov     x0, #1
        bl      by_address
        mov     x0, #1
        bl      by_offset
        mov     x0, #1
        bl      by_branch
        mov     x0, #1
        bl      by_byte
        mov     x0, #0
        mov     x8, #93
        svc     #0
by_address:
        stp     x19, x30, [sp, #-16]!
        ldr     x1, =addresses
        ldr     x1, [x1, x0, lsl #3]
        br      x1
a_zero:
        mov     x19, #1
        b       a_done
a_one:
        mov     x19, #2
a_done:
        mov     x0, x19
        ldp     x19, x30, [sp], #16
        ret
by_offset:
        stp     x19, x30, [sp, #-16]!
        mov     x9, #4
        adr     x1, offsets
        ldrsw   x2, [x1, x0, lsl #2]
        add     x1, x1, x2
        br      x1
offsets:
        .word   o_zero - offsets, o_one - offsets
o_zero:
        mov     x19, x9
        b       o_done
o_one:
        add     x19, x9, #2
o_done:
        mov     x0, x19
        ldp     x19, x30, [sp], #16
        ret
by_branch:
        mov     x9, #4
        adr     x1, branches
        add     x1, x1, x0, lsl #2
        br      x1
branches:
        b       b_zero
        b       b_one
b_zero:
        mov     x0, x9
        ret
b_one:
        add     x0, x9, #1
        ret
by_byte:
        mov     x9, #3
        adrp    x1, bytes
        add     x1, x1, :lo12:bytes
        ldrb    w1, [x1, w0, uxtw]
        adr     x2, y_zero
        add     x2, x2, w1, sxtb #2
        br      x2
y_zero:
        mov     x0, x9
        ret
y_one:
        neg     x0, x9
        ret
        .section .rodata
        .balign 8
addresses:
        .quad   a_zero, a_one
bytes:  .byte   0, (y_one - y_zero) / 4
