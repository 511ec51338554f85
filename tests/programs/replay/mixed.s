@ ARM and Thumb code that call each other and the C library, whose IT blocks return to both.
        .syntax unified
        .data
format: .asciz  "%d %s %.2f\n"
text:   .space  40
        .balign 4
total:  .word   0

        .text
        .global main
        .type   main, %function
main:   push    {r4-r6, lr}
        sub     sp, sp, #8
        mov     r4, #0
next:   ldr     r0, =text
        mov     r1, #40
        ldr     r2, =format
        mov     r3, r4
        ldr     r5, =format + 10
        sub     sp, sp, #16
        str     r5, [sp]
        vmov    s0, r4
        vcvt.f64.s32 d0, s0
        vstr    d0, [sp, #8]
        bl      snprintf
        add     sp, sp, #16
        mov     r0, r4
        mov     r1, #1
        tst     r4, #1
        movne   r1, #7
        bl      __aeabi_idiv            @ by 1, it returns from inside an IT block
        tst     r4, #2
odd:    blne    gather
        add     r4, r4, #1
        cmp     r4, #40
        blt     next
        ldr     r0, =text
        bl      puts
        ldr     r0, =total
        ldr     r0, [r0]
        add     sp, sp, #8
        pop     {r4-r6, pc}
        .ltorg

        .thumb
        .type   gather, %function
gather: push    {r4, lr}
        ldr     r4, =total
        ldr     r1, [r4]
        cmp     r0, #5
        itte    gt
        addgt   r1, r1, r0
store:  strgt   r1, [r4]
        pople   {r4, pc}
        ldr     r3, =strlen
        ldr     r0, =text
        blx     r3
        pop     {r4, pc}
