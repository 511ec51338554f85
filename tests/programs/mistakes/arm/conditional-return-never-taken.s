@ expect: run. The loop steps over the value at which it returns.
        .text
        .global _start
_start: mov     r0, #7
        bl      spin
        mov     r7, #1
        svc     #0
spin:   cmp     r0, #0
        bxeq    lr                      @ <-- or here
        sub     r0, r0, #2              @ <-- here
        b       spin
