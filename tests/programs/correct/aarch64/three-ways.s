// Branches that cover every case between them, so nothing falls through.
        .text
        .global _start
_start:
        ldr     x0, [sp]
        mov     x1, #2
        bl      order
        bl      grade
        mov     x0, #0
        mov     x8, #93
        svc     #0
less:
        mov     x0, #-1
        ret
same:
        mov     x0, #0
        ret
more:
        mov     x0, #1
        ret
order:
        cmp     x0, x1
        b.lt    less
        b.eq    same
        b.gt    more
grade:
        cmp     x0, #9
        b.le    less
        cmp     x0, #10
        b.ge    more
