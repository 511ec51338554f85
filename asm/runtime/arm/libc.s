@ Joins a program to the C library, which is linked in statically.
@
@ The library starts itself and then calls __wrap_main. That lets a `_start`
@ that calls printf work too, although it has no start-up code of its own.

        .syntax unified

        .equ    SYS_GETRANDOM,  384
        .equ    UNBUFFERED,     2

@ The library may be Thumb code, whose calls change state only for a typed label.
.macro function name
        .global \name
        .type   \name, %function
\name:
.endm

        .section .asmlab.text, "ax"
        .balign 4

@   in   r0  argc
@        r1  argv
function __wrap_main
.ifdef OWN_START
        sub     sp, r1, #4                      @ argc, where the kernel left sp
        mov     fp, #0
        mov     lr, #0
.endif
.ifndef PROBE
        ldr     pc, =__asmlab_entry
.else
        b       __asmlab_ready

        .include "hook.inc"

@ The library's ways to getrandom come through a hooked svc, so a seed governs them.
function __wrap_syscall
        cmp     r0, #SYS_GETRANDOM
        ldrne   pc, =__real_syscall
        mov     r0, r1
        mov     r1, r2
        mov     r2, r3
function __wrap_getrandom
        push    {r7, lr}
        mov     r7, #SYS_GETRANDOM
        svc     #0
        cmp     r0, #0
        popge   {r7, pc}
.Lfailed:
        rsb     r7, r0, #0
        bl      __errno_location
        str     r7, [r0]
        mov     r0, #-1
        pop     {r7, pc}

function __wrap_getentropy
        push    {r7, lr}
        mov     r2, #0
        mov     r7, #SYS_GETRANDOM
        svc     #0
        cmp     r0, #0
        blt     .Lfailed
        mov     r0, #0
        pop     {r7, pc}

@ __asmlab_unbuffer: make printf write at once, so that a test sees each call's output.
__asmlab_unbuffer:
        ldr     r0, =stdout
        ldr     r0, [r0]
        mov     r1, #0
        mov     r2, #UNBUFFERED
        mov     r3, #0
        ldr     pc, =setvbuf
.endif
        .ltorg
