// Digits are pushed by one loop and popped by another.
        .text
        .global _start
_start:
        mov     x0, #1234
        bl      print
        mov     x0, #0
        mov     x8, #93
        svc     #0
print:
        stp     x19, x30, [sp, #-16]!
        mov     x19, #0
        mov     x2, #10
push:
        udiv    x3, x0, x2
        msub    x4, x3, x2, x0
        add     x4, x4, #'0'
        str     x4, [sp, #-16]!
        add     x19, x19, #1
        mov     x0, x3
        cbnz    x0, push
pop:
        mov     x0, #1
        mov     x1, sp
        mov     x2, #1
        mov     x8, #64
        svc     #0
        add     sp, sp, #16
        subs    x19, x19, #1
        b.ne    pop
        ldp     x19, x30, [sp], #16
        ret
