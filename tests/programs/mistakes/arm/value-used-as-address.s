@ expect: run. The variable is loaded twice over.
        .data
count:  .word   52
        .text
        .global _start
_start: ldr     r1, =count
        ldr     r1, [r1]                @ <-- here
        ldr     r0, [r1]                @ <-- or here
        mov     r7, #1
        svc     #0
