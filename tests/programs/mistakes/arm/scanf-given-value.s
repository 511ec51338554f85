@ expect: run. scanf gets the variable's value, and not its address.
        .data
number: .word   0
format: .asciz  "%d"
        .text
        .global main
main:   push    {r4, lr}
        ldr     r0, =format
        ldr     r1, =number
        ldr     r1, [r1]                @ <-- here
        bl      scanf                   @ <-- or here
        pop     {r4, pc}
