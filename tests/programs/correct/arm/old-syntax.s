@ Divided syntax, a lone push of lr, `mov pc, lr` and a `.func` that never ends.
        .data
text:   .asciz  "%d\n"
digits: .byte   4, 2
        .text
        .global main
        .func   main
main:   stmfd   sp!, {r4, lr}
        ldr     r4, =digits
        cmp     r4, #0
        ldrneb  r0, [r4]
        moveq   r0, #0
        bl      triple
        mov     r1, r0
        ldr     r0, =text
        bl      printf
        mov     r0, #0
        ldmfd   sp!, {r4, lr}
        mov     pc, lr
triple: add     r0, r0, r0, lsl #1
        mov     pc, lr
