@ Conditional calls, tail calls and returns, with libgcc's two results.
        .data
text:   .asciz  "odd"
        .text
        .global main
main:   push    {r4, lr}
        mov     r0, #7
        mov     r1, #2
        bl      __aeabi_idivmod
        movs    r0, r1
        blne    report
        mov     r0, #0
        pop     {r4, pc}
report: cmp     r0, #1
        bxne    lr
        ldr     r0, =text
        b       puts
