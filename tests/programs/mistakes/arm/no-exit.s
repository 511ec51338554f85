@ expect: run. The program runs on into its literal pool.
        .data
total:  .word   0
        .text
        .global _start
_start: ldr     r1, =total
        mov     r0, #1
        str     r0, [r1]                @ <-- here
