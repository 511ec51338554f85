@ Makes the system calls in `script`: each is a number and four arguments, and a 0 ends them.
@ After each, `report` is written to descriptor 99: the result, and then the calls' buffer.
        .bss
        .balign 4096
pages:  .skip   4 * 4096
script: .skip   16384
report: .skip   8
buffer: .skip   248

        .text
        .global _start
_start: ldr     r8, =script
        ldr     r9, =report
next:   ldr     r7, [r8], #4
        cmp     r7, #0
        beq     done
        ldm     r8!, {r0-r3}
        mov     r4, #-1
        cmp     r7, #180                @ pread64 and pwrite64 take their offset in r4 and r5
        cmpne   r7, #181
        moveq   r4, r3
        asreq   r5, r3, #31
        movne   r5, #0
        svc     #0
        str     r0, [r9]
        mov     r0, #99
        mov     r1, r9
        mov     r2, #256
        mov     r7, #4
        svc     #0
        mov     r0, #0
clear:  subs    r2, r2, #4
        str     r0, [r9, r2]
        bne     clear
        b       next
done:   mov     r0, #0
        mov     r7, #1
        svc     #0
