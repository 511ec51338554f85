// It doubles `total` by a call, prints the word's four bytes, and exits with it.
        .data
total:  .word   21
        .text
        .global _start
_start: ldr     x19, =total
        ldr     w0, [x19]
        bl      double
store:  str     w0, [x19]
print:  mov     x0, #1
        mov     x1, x19
        mov     x2, #4
        mov     x8, #64                 // write
        svc     #0
        ldr     w0, [x19]
        mov     x8, #93                 // exit
        svc     #0

double: add     w0, w0, w0
        ret
