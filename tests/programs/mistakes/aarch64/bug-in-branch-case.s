// expect: check. One case of a table of branches forgets to release the frame.
        .text
        .global _start
_start:
        mov     x0, #0
        bl      f
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        sub     sp, sp, #16                 // <-- or here
        adr     x1, cases
        add     x1, x1, x0, lsl #2
        br      x1
cases:
        b       zero
        b       one
zero:
        add     sp, sp, #16
        ret
one:
        mov     x0, #2
        ret                                 // <-- here
