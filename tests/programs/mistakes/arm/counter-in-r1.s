@ expect: run. The counter is in r1, which a callee overwrites.
        .text
        .global _start
_start: mov     r1, #0
again:  bl      work                    @ <-- or here
        add     r1, r1, #1
        cmp     r1, #9
        blt     again
        mov     r7, #1
        svc     #0
work:   mov     r1, #2                  @ <-- here
        bx      lr
