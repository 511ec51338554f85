// The return address waits in a saved register or in a variable.
        .text
        .global _start
_start:
        bl      first
        bl      second
        mov     x0, #0
        mov     x8, #93
        svc     #0
first:
        str     x19, [sp, #-16]!
        mov     x19, x30
        bl      leaf
        mov     x30, x19
        ldr     x19, [sp], #16
        ret
second:
        ldr     x9, =keep
        stp     x30, x20, [x9]
        mov     x20, #1
        bl      leaf
        ldr     x9, =keep
        ldp     x30, x20, [x9]
        br      x30
leaf:
        ret
        .bss
        .balign 8
keep:   .skip   16
