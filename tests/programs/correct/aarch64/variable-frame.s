// Frames whose size is known only at run time, with locals named by m4.
define(size_r, x19)
define(fp, x29)
define(lr, x30)
alloc = -(16 + 32) & -16
saved_s = 16
i_s = 24
fmt:    .string "%d\n"
        .balign 4
        .global main
main:
        stp     fp, lr, [sp, alloc]!
        mov     fp, sp
        str     size_r, [fp, saved_s]
        sxtw    size_r, w0
        lsl     size_r, size_r, 2
        neg     size_r, size_r
        and     size_r, size_r, -16
        add     sp, sp, size_r
        str     wzr, [fp, i_s]
        b       test
top:
        ldr     w1, [fp, i_s]
        str     w1, [sp]
        adrp    x0, fmt
        add     x0, x0, :lo12:fmt
        bl      printf
        ldr     w9, [fp, i_s]
        add     w9, w9, 1
        str     w9, [fp, i_s]
test:
        ldr     w9, [fp, i_s]
        cmp     w9, 3
        b.lt    top
        mov     x0, 40
        bl      scratch
        sub     sp, sp, size_r
        ldr     size_r, [fp, saved_s]
        mov     w0, 0
        ldp     fp, lr, [sp], -alloc
        ret
scratch:
        stp     fp, lr, [sp, -16]!
        mov     fp, sp
        add     x0, x0, 15
        and     x0, x0, -16
        sub     sp, sp, x0
        str     xzr, [sp]
        mov     x9, sp
        and     sp, x9, -64
        str     xzr, [sp]
        mov     sp, fp
        ldp     fp, lr, [sp], 16
        ret
