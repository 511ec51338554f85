// Results of system calls are used as descriptors, addresses and lengths.
        .text
        .global _start
_start:
        mov     x0, #0
        mov     x8, #214
        svc     #0
        add     x0, x0, #64
        svc     #0
        str     xzr, [x0, #-8]
        mov     x0, #-100
        adr     x1, name
        mov     x2, #0
        mov     x8, #56
        svc     #0
        sub     sp, sp, #16
        mov     x1, sp
        mov     x2, #8
        mov     x8, #63
        svc     #0
        strb    wzr, [x1, x0]
        add     x0, x1, x0
        strb    wzr, [x0]
        mov     x0, #0
        mov     x8, #93
        svc     #0
name:   .asciz  "/dev/null"
