@ expect: check. A conditional return leaves the pushed registers on the stack.
        .text
        .global _start
_start: mov     r0, #1
        bl      work
        mov     r7, #1
        svc     #0
work:   push    {r4, lr}
        cmp     r0, #0
        bxeq    lr                      @ <-- here
        mov     r0, #0
        pop     {r4, pc}
