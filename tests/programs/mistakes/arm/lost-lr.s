@ expect: run. A function calls another without saving lr, and so returns into itself.
        .text
        .global _start
_start: bl      outer
        mov     r7, #1
        svc     #0
outer:  bl      inner                   @ <-- here
        add     r0, r0, #1
        mov     pc, lr
inner:  mov     r0, #1
        mov     pc, lr
