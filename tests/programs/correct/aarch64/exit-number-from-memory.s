// Loops that never end normally, and a result that is used as a length.
        .text
        .global _start
_start:
again:
        mov     x0, #0
        ldr     x1, =buffer
        mov     x2, #8
        mov     x8, #63
        svc     #0
        cmp     x0, #0
        b.le    out
        mov     x2, x0
        mov     x0, #1
        mov     x8, #64
        svc     #0
        b       again
out:
        ldr     x8, number
        svc     #0
number: .quad   93
        .bss
buffer: .skip   8
