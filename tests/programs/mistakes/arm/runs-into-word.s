@ expect: run. The return is missing, so the function runs into the address that follows it.
        .data
total:  .word   0
        .text
        .global main
main:   push    {r4, lr}
        bl      fetch
        pop     {r4, pc}
fetch:  ldr     r1, address
        ldr     r0, [r1]                @ <-- here
address:
        .word   total
