// A reader returns a length in x0 and its buffer in x1.
        .text
        .global _start
_start:
        mov     x0, #1
        adr     x1, prompt
        mov     x2, #1
        mov     x8, #64
        svc     #0
        bl      line
        strb    wzr, [x1, x0]
        mov     x0, #0
        mov     x8, #93
        svc     #0
line:
        mov     x0, #0
        ldr     x1, =buffer
        mov     x2, #15
        mov     x8, #63
        svc     #0
        ret
prompt: .ascii  ">"
        .bss
buffer: .skip   16
