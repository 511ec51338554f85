@ expect: run. 93 is the number of exit on AArch64 only.
        .text
        .global _start
_start: mov     r0, #0
        mov     r7, #93                 @ <-- or here
        svc     #0                      @ <-- here
