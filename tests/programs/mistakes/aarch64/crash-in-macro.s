// expect: run. A macro loads through a register that holds a number.
        .macro  fetch to, from
        ldr     \to, [\from]                // <-- or here
        .endm
        .text
        .global _start
_start:
        mov     x1, #8                      // <-- or here
        fetch   x0, x1                      // <-- here
        mov     x0, #0
        mov     x8, #93
        svc     #0
