// expect: check. A loop counter in x9 is relied on after either of two calls.
        .text
        .global main
main:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        mov     x9, #0
loop:
        tbz     x9, #0, even
        adr     x0, text
        bl      puts                        // <-- or here
        b       next
even:
        mov     w0, #65
        bl      putchar                     // <-- or here
next:
        add     x9, x9, #1                  // <-- here
        cmp     x9, #0
        b.eq    loop
        mov     w0, #0
        ldp     x29, x30, [sp], #16
        ret
text:   .asciz  "odd"
