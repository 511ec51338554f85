@ expect: run. The recursion has no base case.
        .text
        .global _start
_start: mov     r0, #5
        bl      down
        mov     r7, #1
        svc     #0
down:   push    {r4, lr}                @ <-- or here
        sub     r0, r0, #1
        bl      down                    @ <-- here
        pop     {r4, pc}
