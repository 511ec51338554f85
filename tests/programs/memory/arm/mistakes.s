@ Each function has one mistake, and none of them crashes.
        .syntax unified
        .data
        .irp    name, a, b, c, d, e, f, g, h
\name\()_words: .word 1, 2, 3, 4
\name\()_next:  .asciz "1234567"
        .endr
short:  .byte   0
after:  .asciz  "ab"
number: .asciz  "%d"
mixed:  .asciz  "%f %d\n"
wide:   .asciz  "%lld %d %d\n"
digits: .asciz  "12"

        .text
        .global main
main:   push    {r4, lr}
        bl      scaled_index
        bl      through_a_word
        bl      through_a_local_word
        bl      two_halves
        bl      list_with_write_back
        bl      predicated_store
        bl      chosen_pointer
        bl      in_thumb
        bl      unwritten_condition
        bl      unwritten_after_a_double
        bl      unwritten_after_a_pair
        bl      scanned_into_a_byte
        bl      freed
        bl      returned_frame
        bl      refused_write
        mov     r0, #0
        pop     {r4, pc}

scaled_index:
        ldr     r0, =a_words
        mov     r1, #4
        str     r1, [r0, r1, lsl #2]    @ <-- here: out-of-bounds
        bx      lr

through_a_word:
        ldr     r0, b_address
        str     r1, [r0, #16]           @ <-- here: out-of-bounds
        bx      lr
b_address: .word b_words

through_a_local_word:
        ldr     r0, .Lpool + 4
        str     r1, [r0, #16]           @ <-- here: out-of-bounds
        bx      lr
.Lpool: .word   a_words, c_words

two_halves:
        movw    r0, #:lower16:d_words
        movt    r0, #:upper16:d_words
        str     r1, [r0, #16]           @ <-- here: out-of-bounds
        bx      lr

list_with_write_back:
        ldr     r0, =e_words
        stmia   r0!, {r1-r3}
        stmia   r0!, {r1-r2}            @ <-- here: out-of-bounds
        bx      lr

predicated_store:
        ldr     r0, =f_words
        cmp     r0, #0
        streq   r1, [r0, #20]
        strne   r1, [r0, #16]           @ <-- here: out-of-bounds
        bx      lr

chosen_pointer:
        cmp     sp, #0
        ldrne   r0, =g_words
        moveq   r0, #0
        str     r1, [r0, #16]           @ <-- here: out-of-bounds
        bx      lr

unwritten_condition:
        sub     sp, sp, #8
        ldr     r0, [sp]
        cmp     r0, #0
        movgt   r0, #1                  @ <-- here: never-written
        add     sp, sp, #8
        bx      lr

unwritten_after_a_double:
        push    {r4, lr}
        sub     sp, sp, #4096           @ beyond what an earlier call has used
        ldr     r0, =mixed
        mov     r2, #0
        mov     r3, #0
        bl      printf                  @ <-- here: never-written
        add     sp, sp, #4096
        pop     {r4, pc}

unwritten_after_a_pair:
        push    {r4, lr}
        sub     sp, sp, #8
        ldr     r0, =wide
        mov     r2, #0
        mov     r3, #0
        str     r3, [sp]
        bl      printf                  @ <-- here: never-written
        add     sp, sp, #8
        pop     {r4, pc}

scanned_into_a_byte:
        push    {r4, lr}
        ldr     r0, =digits
        ldr     r1, =number
        ldr     r2, =short
        bl      sscanf                  @ <-- here: out-of-bounds
        pop     {r4, pc}

freed:  push    {r4, lr}
        mov     r0, #8
        bl      malloc
        movs    r4, r0
        blne    free
        ldr     r0, [r4]                @ <-- here: use-after-free
        pop     {r4, pc}

returned_frame:
        push    {r4, lr}
        bl      local_address
        ldr     r0, [r0]                @ <-- here: returned-frame
        pop     {r4, pc}

local_address:
        push    {r0, lr}
        mov     r0, sp
        pop     {r1, pc}

refused_write:
        push    {r7, lr}
        mov     r0, #1
        mov     r1, #'A'
        mov     r2, #1
        mov     r7, #4
        svc     #0                      @ <-- here: failed-call
        pop     {r7, pc}

        .thumb
        .thumb_func
in_thumb:
        ldr     r0, =h_words
        cmp     r0, #0
        itte    eq
        moveq   r0, #0
        streq   r1, [r0, #20]
        strne   r1, [r0, #16]           @ <-- here: out-of-bounds
        bx      lr
