// expect: check. A function that is only called through a pointer changes x21.
        .text
        .global _start
_start:
        adr     x1, f
        blr     x1
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        mov     x21, #1                     // <-- here
        ret
