@ expect: run. The index passes the end of the table, and pc is loaded from there.
        .data
table:  .word   first
count:  .word   5
        .text
        .global _start
_start: ldr     r1, =table
        mov     r0, #1
        ldr     pc, [r1, r0, lsl #2]    @ <-- here
first:  mov     r0, #0
        mov     r7, #1
        svc     #0
