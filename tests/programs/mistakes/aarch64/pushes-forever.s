// expect: run. A loop pushes until the stack runs out.
        .text
        .global _start
_start:
        mov     x0, #1
loop:
        str     x0, [sp, #-16]!             // <-- here
        b       loop
