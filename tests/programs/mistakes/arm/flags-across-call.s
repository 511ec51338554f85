@ expect: check. The flags are tested after a call that may change them.
        .text
        .global main
main:   push    {r4, lr}
        cmp     r0, #1
        mov     r0, #10
        bl      putchar                 @ <-- or here
        moveq   r0, #0                  @ <-- here
        pop     {r4, pc}
