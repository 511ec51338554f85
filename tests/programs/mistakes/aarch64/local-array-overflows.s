// expect: run. A loop writes past a local array, over the return address.
        .text
        .global _start
_start:
        bl      other
        bl      fill
        mov     x0, #0
        mov     x8, #93
        svc     #0
other:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        ldp     x29, x30, [sp], #16
        ret
fill:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        sub     sp, sp, #32
        mov     x1, #0
        mov     x2, #7
1:
        str     x2, [sp, x1, lsl #3]        // <-- here
        add     x1, x1, #1
        cmp     x1, #6
        b.lt    1b
        add     sp, sp, #32
        ldp     x29, x30, [sp], #16         // <-- or here
        ret                                 // <-- or here
