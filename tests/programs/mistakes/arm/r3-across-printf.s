@ expect: check. r3 is relied on after printf.
        .data
text:   .asciz  "hi\n"
        .text
        .global main
main:   push    {r4, lr}
        mov     r3, #4
        ldr     r0, =text
        bl      printf                  @ <-- or here
        mov     r0, r3                  @ <-- here
        pop     {r4, pc}
