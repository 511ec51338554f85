// Helpers that exit, called without saving x30 and followed by other functions.
        .text
        .global _start
_start:
        mov     x0, #3
        bl      checked
        bl      finish
checked:
        tbnz    x0, #63, 1f
        ret
1:
        bl      die
die:
        mov     x19, #2
        mov     x0, x19
        adr     x1, oops
        mov     x2, #5
        mov     x8, #64
        svc     #0
        mov     x0, #1
        bl      finish
finish:
        mov     x8, #94
        svc     #0
oops:   .ascii  "oops\n"
