@ expect: run. main calls printf without saving lr.
        .data
text:   .asciz  "hi\n"
        .text
        .global main
main:   ldr     r0, =text
        bl      printf                  @ <-- here
        mov     r0, #0
        bx      lr
