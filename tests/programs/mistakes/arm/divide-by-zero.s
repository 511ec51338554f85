@ expect: run. libgcc's division is given a divisor of 0.
        .text
        .global main
main:   push    {r4, lr}
        mov     r0, #7
        mov     r1, #0                  @ <-- or here
        bl      __aeabi_idiv            @ <-- here
        pop     {r4, pc}
