@ expect: check. The test reads the flags of an earlier comparison, and not those of the floats.
        .text
        .global _start
_start: movs    r0, #0
        vmov.f32 s0, #1.0
        vcmp.f32 s0, #0
        movgt   r0, #1                  @ <-- here
        mov     r7, #1
        svc     #0
