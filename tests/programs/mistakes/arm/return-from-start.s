@ expect: run. Nothing called _start, so there is nowhere to return to.
        .text
        .global _start
_start: mov     r0, #0
        bx      lr                      @ <-- here
