@ expect: check. The function changes r4, which its caller goes on to use.
        .text
        .global _start
_start: mov     r4, #3
        bl      work
        mov     r0, r4
        mov     r7, #1
        svc     #0
work:   mov     r4, #9                  @ <-- here
        add     r0, r4, r4
        bx      lr
