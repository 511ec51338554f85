// expect: run. There is no exit, and a string follows the code.
        .text
        .global _start
_start:
        mov     x0, #1                      // <-- here
text:   .asciz  "Hello, world\n"
