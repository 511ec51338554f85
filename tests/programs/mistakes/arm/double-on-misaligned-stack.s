@ expect: check. One register is pushed, so printf looks for its double in the wrong place.
        .data
half:   .double 0.5
format: .asciz  "%f\n"
        .text
        .global main
main:   push    {lr}                    @ <-- or here
        ldr     r0, =half
        ldrd    r2, r3, [r0]
        ldr     r0, =format
        bl      printf                  @ <-- here
        pop     {pc}
