@ expect: run. r7 still has the number of write at the exit, so the program runs off its end.
        .data
text:   .ascii  "hi\n"
        .text
        .global _start
_start: mov     r0, #1
        ldr     r1, =text
        mov     r2, #3
        mov     r7, #4
        svc     #0
        mov     r0, #0
        svc     #0                      @ <-- here
