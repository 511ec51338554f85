@ expect: check. printf takes a double in r2 and r3, and not in d0.
        .data
format: .asciz  "%f\n"
        .text
        .global main
main:   push    {r4, lr}
        vmov.f64 d0, #0.5
        ldr     r0, =format
        bl      printf                  @ <-- here
        pop     {r4, pc}
