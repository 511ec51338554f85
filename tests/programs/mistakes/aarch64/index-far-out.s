// expect: run. The index comes from the wrong register.
        .text
        .global _start
_start:
        ldr     x1, =items
        mov     x2, #0x4000000              // <-- or here
        ldr     x0, [x1, x2, lsl #3]        // <-- here
        mov     x0, #0
        mov     x8, #93
        svc     #0
        .data
items:  .quad   1
