@ expect: run. A loop clears too much of a local array, and with it the saved lr.
        .text
        .global main
main:   push    {r4, lr}
        sub     sp, sp, #16
        mov     r0, #0
        mov     r1, #0
clear:  str     r0, [sp, r1, lsl #2]    @ <-- here
        add     r1, r1, #1
        cmp     r1, #6
        blt     clear
        add     sp, sp, #16
        pop     {r4, pc}
