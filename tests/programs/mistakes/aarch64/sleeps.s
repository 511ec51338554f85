// expect: run. The program sleeps for an hour.
        .text
        .global _start
_start:
        adr     x0, time
        mov     x1, #0
        mov     x8, #101
        svc     #0                          // <-- here
        mov     x0, #0
        mov     x8, #93
        svc     #0
time:   .quad   3600, 0
