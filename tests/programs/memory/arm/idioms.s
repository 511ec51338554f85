@ Correct code that may look like misuse of memory.
        .syntax unified
        .data
small:  .word   1, 2
large:  .word   1, 2, 3, 4, 5, 6, 7, 8
real:   .double 2.5
mixed:  .asciz  "%f %s %lld %s\n"
pair:   .asciz  "%d %d %d"
text:   .asciz  "1 2 3"

        .text
        .global main
main:   push    {r4, lr}
        mov     r4, #3
1:      bl      failed_conditions
        bl      padding
        bl      print_mixed
        bl      scan_onto_the_stack
        bl      halves_of_a_double
        bl      old_frame
        bl      pass_on_the_stack
        bl      jump_table
        bl      divide
        bl      call_by_hand
        subs    r4, r4, #1
        bne     1b
        mov     r0, #0
        pop     {r4, pc}

failed_conditions:
        sub     sp, sp, #8
        ldr     r0, =large
        ldr     r1, =small
        mov     r2, #0
        cmp     r2, #0
        movne   r0, r1
        ldrne   r2, [sp]
        strne   r2, [r1, #8]
        addne   sp, sp, #8
        bxne    lr
        blne    free
        ldr     r3, [r0, #28]
        ldr     r3, [r0, r2]
        add     sp, sp, #8
        bx      lr

padding:
        sub     sp, sp, #8
        pop     {r3, ip}                @ both are now unwritten
        push    {r3, lr}
        push    {ip, lr}
        mov     r0, #'\n'
        bl      putchar
        pop     {ip, lr}
        pop     {r3, pc}

print_mixed:
        push    {r4, lr}
        sub     sp, sp, #24
        ldr     r1, [sp, #4]            @ printf skips r1 and this slot
        ldr     r0, =real
        ldrd    r2, r3, [r0]
        ldr     r0, =text
        str     r0, [sp]
        strd    r2, r3, [sp, #8]
        str     r0, [sp, #16]
        ldr     r0, =mixed
        bl      printf
        add     sp, sp, #24
        pop     {r4, pc}

scan_onto_the_stack:
        push    {r4, lr}
        sub     sp, sp, #16
        ldr     r0, =text
        ldr     r1, =pair
        add     r2, sp, #4
        add     r3, sp, #8
        add     r4, sp, #12
        str     r4, [sp]
        bl      sscanf
        ldmib   sp, {r0-r2}
        cmp     r0, r2
        addlt   r0, r0, r1
        add     sp, sp, #16
        pop     {r4, pc}

halves_of_a_double:
        vpush   {d8}
        sub     sp, sp, #8
        vldr    d8, [sp]
        vmov.f32 s16, #1.0              @ s17 stays unwritten
        vcmp.f32 s16, #0
        vmrs    APSR_nzcv, fpscr
        addgt   r0, r0, #1
        add     sp, sp, #8
        vpop    {d8}
        bx      lr

old_frame:
        mov     ip, sp
        stmfd   sp!, {fp, ip, lr, pc}
        sub     fp, ip, #4
        sub     sp, sp, #8
        str     r0, [fp, #-16]
        bl      failed_conditions
        ldr     r0, [fp, #-16]
        ldmea   fp, {fp, sp, pc}

pass_on_the_stack:
        push    {r4, lr}
        mov     r0, #1
        push    {r0, r4}
        bl      by_way_of_a_veneer
        mov     r4, sp
        ldr     r0, [r4]
        str     r0, [r4, #4]
        add     sp, sp, #8
        pop     {r4, pc}

by_way_of_a_veneer:
        b       fifth_argument

jump_table:
        mov     r0, #1
        cmp     r0, #1
        ldrls   pc, [pc, r0, lsl #2]
        bx      lr
        .word   1f, 2f
1:      bx      lr
2:      adr     r0, constants
        ldm     r0, {r0, r1}
        mov     pc, lr
constants: .word 1, 2

divide: push    {r4, lr}
        mov     r0, #7
        mov     r1, #2
        bl      __aeabi_idivmod
        ldr     r0, =small
        ldr     r0, [r0, r1, lsl #2]
        pop     {r4, lr}
        ldr     r0, =text
        b       puts

call_by_hand:
        str     lr, [sp, #-8]!
        ldr     r3, =padding
        mov     lr, pc
        bx      r3
        ldr     pc, [sp], #8

        .thumb
        .thumb_func
fifth_argument:
        push    {r7, lr}
        sub     sp, #8
        add     r7, sp, #0
        str     r0, [r7]
        ldr     r0, [r7, #16]
        cmp     r0, #1
        itt     ne
        ldrne   r0, [r7, #4]
        addne   sp, #8
        cbz     r0, 1f
        ldr     r0, =text
        bl      puts
1:      add     sp, #8
        pop     {r7, pc}
