@ expect: run. The variable lies among the code, which cannot be written.
        .text
        .global _start
_start: adr     r1, total
        mov     r0, #1
        str     r0, [r1]                @ <-- here
        mov     r7, #1
        svc     #0
total:  .word   0
