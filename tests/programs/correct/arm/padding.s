@ Scratch registers are pushed only to keep the stack aligned.
        .text
        .global main
main:   push    {ip, lr}
        bl      newline
        mov     r0, #0
        pop     {ip, pc}
newline:
        push    {r3, lr}
        mov     r0, #10
        bl      putchar
        pop     {r3, pc}
