// expect: check. A counter in x1 is lost to a function that prints.
        .text
        .global _start
_start:
        mov     x1, #3
loop:
        mov     x0, x1
        bl      dot                         // <-- or here
        subs    x1, x1, #1                  // <-- here
        b.eq    loop
        mov     x0, #0
        mov     x8, #93
        svc     #0
dot:
        mov     x0, #1
        adr     x1, text
        mov     x2, #1
        mov     x8, #64
        svc     #0
        ret
text:   .ascii  "."
