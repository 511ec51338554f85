@ A table of addresses and a table of branches, both indexed from pc.
        .text
        .global _start
_start: mov     r0, #1
        bl      by_address
        bl      by_branch
        mov     r7, #1
        svc     #0
by_address:
        cmp     r0, #1
        ldrls   pc, [pc, r0, lsl #2]
        b       1f
        .word   1f, 2f
1:      mov     r0, #0
2:      bx      lr
by_branch:
        and     r0, r0, #1
        add     pc, pc, r0, lsl #2
        nop
        b       1f
        mov     r0, #0
1:      bx      lr
