@ Calls of every kind between ARM and Thumb code.
        .syntax unified
        .data
cards:  .word   3, 1, 2
half:   .double 0.5
format: .asciz  "%d %f %d\n"

        .text
        .global main
main:   push    {r4, lr}
        vpush   {d8}
        sub     sp, sp, #8
        mov     r0, #3
        bl      factorial
        mov     r4, r0
        cmp     r4, #0
        bleq    abort
        blne    sort
        ldr     r0, =half
        vldr    d8, [r0]
        vmov    s0, r4
        vcvt.f64.s32 d0, s0
        vmov.f64 d1, d8
        bl      scale
        vmov    r2, r3, d0
        mov     r1, r4
        mov     r0, #-7
        str     r0, [sp]
        ldr     r0, =format
        bl      printf
        mov     r0, #0
        add     sp, sp, #8
        vpop    {d8}
        pop     {r4, pc}

factorial:
        cmp     r0, #1
        bxle    lr
        push    {r4, lr}
        mov     r4, r0
        sub     r0, r0, #1
        bl      factorial
        mul     r0, r4, r0
        pop     {r4, pc}

scale:  vmul.f64 d0, d0, d1
        bx      lr

        .type   twice, %function
twice:  add     r0, r0, r0
        bx      lr

        .thumb
        .thumb_func
sort:   push    {r7, lr}
        ldr     r3, =twice
        movs    r0, #2
        blx     r3
        mov     r2, r0
        ldr     r0, =cards
        movs    r1, #3
        ldr     r3, =compare
        bl      qsort
        pop     {r7, pc}

        .thumb_func
compare:
        ldr     r0, [r0]
        ldr     r1, [r1]
        cmp     r0, r1
        ite     lt
        movlt   r0, #-1
        movge   r0, #1
        bx      lr
