@ expect: check. Writing d0 replaces the single in s1.
        .text
        .global _start
_start: vmov.f32 s0, #1.0
        vmov.f32 s1, #2.0
        vcvt.f64.f32 d0, s0
        vcvt.f64.f32 d1, s1             @ <-- here
        mov     r0, #0
        mov     r7, #1
        svc     #0
