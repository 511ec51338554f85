@ expect: run. The loop counts with sub, which sets no flags.
        .text
        .global _start
_start: movs    r4, #5
again:  sub     r4, r4, #1              @ <-- or here
        bne     again                   @ <-- here
        mov     r0, #0
        mov     r7, #1
        svc     #0
