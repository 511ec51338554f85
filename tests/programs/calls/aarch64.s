// Makes the system calls in `script`: each is a number and four arguments, and a 0 ends them.
// After each, `report` is written to descriptor 99: the result, and then the calls' buffer.
        .bss
        .balign 4096
pages:  .skip   4 * 4096
script: .skip   16384
report: .skip   8
buffer: .skip   248

        .text
        .global _start
_start: ldr     x19, =script
        ldr     x20, =report
next:   ldr     x8, [x19], #8
        cbz     x8, done
        ldp     x0, x1, [x19], #16
        ldp     x2, x3, [x19], #16
        mov     x4, #-1
        mov     x5, #0
        svc     #0
        str     x0, [x20]
        mov     x0, #99
        mov     x1, x20
        mov     x2, #256
        mov     x8, #64
        svc     #0
clear:  subs    x2, x2, #8
        str     xzr, [x20, x2]
        b.ne    clear
        b       next
done:   mov     x0, #0
        mov     x8, #93
        svc     #0
