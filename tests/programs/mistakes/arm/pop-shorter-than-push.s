@ expect: run. The pop has one register fewer than the push, so pc gets r5's value.
        .text
        .global main
main:   push    {r4, lr}
        mov     r5, #3
        bl      work
        pop     {r4, pc}
work:   push    {r4, r5, lr}            @ <-- or here
        mov     r4, #1
        pop     {r4, pc}                @ <-- here
