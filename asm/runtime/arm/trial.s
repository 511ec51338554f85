@ A trial of a 64-bit host: can its processor and its kernel run our programs?
@
@ Some processors have no 32-bit mode, and a kernel with large pages may refuse
@ the executable. This one uses writable data, Thumb code, division and floats,
@ and exits with 0 only if they give the right answer.

        .syntax unified

        .equ    SYS_EXIT,       1

        .data
six:    .word   6

        .text
        .global _start
_start: ldr     r4, =six
        ldr     r0, [r4]
        bl      halve
        str     r0, [r4]
        sub     r0, r0, #3
        mov     r7, #SYS_EXIT
        svc     #0

@ halve: half of an even number, by way of a float.
@   in   r0
@   out  r0
        .thumb_func
halve:  vmov    s0, r0
        vcvt.f32.s32 s0, s0
        vcvt.s32.f32 s0, s0
        vmov    r0, s0
        movs    r1, #2
        sdiv    r0, r0, r1
        bx      lr
