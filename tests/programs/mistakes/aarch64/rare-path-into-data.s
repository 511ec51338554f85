// expect: check. The error path has no exit, and runs into a string.
        .text
        .global _start
_start:
        ldr     x0, [sp]
        cbz     x0, fail
        mov     x0, #0
        mov     x8, #93
        svc     #0
fail:
        mov     x0, #1                      // <-- here
text:   .asciz  "abc"
