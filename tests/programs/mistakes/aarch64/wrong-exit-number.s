// expect: run. The exit uses 32-bit ARM's number and register.
        .text
        .global _start
_start:
        mov     x0, #0
        mov     x7, #1                      // <-- or here
        svc     #0                          // <-- here
