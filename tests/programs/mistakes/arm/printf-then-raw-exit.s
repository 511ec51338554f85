@ expect: check. The system call exit loses what printf has buffered.
        .data
text:   .asciz  "hi"
        .text
        .global main
main:   push    {r4, lr}
        ldr     r0, =text
        bl      printf
        mov     r0, #0
        mov     r7, #1
        svc     #0                      @ <-- here
