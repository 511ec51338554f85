// One helper prints and another leaves through exit.
        .text
        .global _start
_start:
        bl      say
        bl      leave
say:
        adr     x0, text
        b       puts
leave:
        mov     x0, #0
        bl      exit
text:   .asciz  "bye"
