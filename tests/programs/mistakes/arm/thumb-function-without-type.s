@ expect: run. The pointer to a Thumb function is even, since it was not declared as a function.
        .syntax unified
        .text
        .global main
main:   push    {r4, lr}
        ldr     r3, =seven
        blx     r3                      @ <-- here
        pop     {r4, pc}
        .thumb
seven:  movs    r0, #7
        bx      lr
