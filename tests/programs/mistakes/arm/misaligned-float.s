@ expect: run. A string leaves the float after it misaligned.
        .data
text:   .asciz  "hi"
half:   .float  0.5
        .text
        .global _start
_start: ldr     r0, =half
        vldr    s0, [r0]                @ <-- here
        mov     r7, #1
        svc     #0
