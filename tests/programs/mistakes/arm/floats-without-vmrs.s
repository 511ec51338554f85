@ expect: run. The flags of a comparison of floats are never copied.
        .text
        .global _start
_start: vmov.f32 s0, #1.0
        vmov.f32 s1, #8.0
        movs    r0, #1
again:  vadd.f32 s0, s0, s0
        vcmp.f32 s0, s1                 @ <-- or here
        bne     again                   @ <-- here
        mov     r7, #1
        svc     #0
