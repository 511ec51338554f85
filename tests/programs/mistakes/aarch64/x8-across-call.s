// expect: check. The system call's number is set before a call that changes it.
        .text
        .global _start
_start:
        mov     x8, #93
        bl      f                           // <-- or here
        mov     x0, #0
        svc     #0                          // <-- here
        mov     x0, #0
        mov     x8, #93
        svc     #0
f:
        mov     x8, #172
        svc     #0
        ret
