@ expect: check. The function changes d8, which its caller goes on to use.
        .text
        .global _start
_start: vmov.f64 d8, #1.0
        bl      work
        vcvt.s32.f64 s0, d8
        vmov    r0, s0
        mov     r7, #1
        svc     #0
work:   vmov.f64 d8, #2.0               @ <-- here
        bx      lr
