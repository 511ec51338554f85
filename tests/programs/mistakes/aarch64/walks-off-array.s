// expect: run. The loop's test never stops the pointer, which walks off the data.
        .text
        .global _start
_start:
        ldr     x1, =items
        mov     x2, #3
loop:
        ldr     x3, [x1], #8                // <-- here
        sub     x2, x2, #2
        cbnz    x2, loop
        mov     x0, #0
        mov     x8, #93
        svc     #0
        .data
items:  .quad   1, 2, 3
