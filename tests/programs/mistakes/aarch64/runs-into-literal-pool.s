// expect: run. There is no exit, and the literal pool follows the code.
        .text
        .global _start
_start:
        ldr     x1, =text
        mov     x0, #1
        mov     x2, #2
        mov     x8, #64
        svc     #0                          // <-- here
        .data
text:   .ascii  "a\n"
