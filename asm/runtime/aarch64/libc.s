// Joins a program to the C library, which is linked in statically.
//
// The library starts itself and then calls __wrap_main. That lets a `_start`
// that calls printf work too, although it has no start-up code of its own.

        .equ    SYS_GETRANDOM,  278
        .equ    UNBUFFERED,     2

        .section .asmlab.text, "ax"

//   in   x0  argc
//        x1  argv
        .global __wrap_main
__wrap_main:
.ifdef OWN_START
        sub     sp, x1, #8                      // argc, where the kernel left sp
        mov     x29, #0
        mov     x30, #0
.endif
.ifndef PROBE
        b       __asmlab_entry
.else
        b       __asmlab_ready

        .include "hook.inc"

// The library's ways to getrandom come through a hooked svc, so a seed governs them.
        .global __wrap_syscall, __wrap_getrandom, __wrap_getentropy
__wrap_syscall:
        cmp     w0, #SYS_GETRANDOM
        b.eq    .Lshift_arguments
        b       __real_syscall
.Lshift_arguments:
        mov     x0, x1
        mov     x1, x2
        mov     x2, x3
__wrap_getrandom:
        mov     x8, #SYS_GETRANDOM
        svc     #0
        tbnz    x0, #63, .Lfailed
        ret
__wrap_getentropy:
        mov     x2, #0
        mov     x8, #SYS_GETRANDOM
        svc     #0
        tbnz    x0, #63, .Lfailed
        mov     x0, #0
        ret
.Lfailed:
        stp     x0, x30, [sp, #-16]!
        bl      __errno_location
        ldp     x1, x30, [sp], #16
        neg     w1, w1
        str     w1, [x0]
        mov     x0, #-1
        ret

// __asmlab_unbuffer: make printf write at once, so that a test sees each call's output.
__asmlab_unbuffer:
        adrp    x0, stdout
        ldr     x0, [x0, :lo12:stdout]
        mov     x1, #0
        mov     w2, #UNBUFFERED
        mov     x3, #0
        b       setvbuf
.endif
