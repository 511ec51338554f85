// expect: check. A function that is only called through a pointer has no ret.
        .text
        .global _start
_start:
        adr     x1, f
        mov     x0, #1
        blr     x1
        bl      g
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        add     x0, x0, #1                  // <-- here
g:
        add     x0, x0, #2
        ret
