// expect: run. puts is given the string's bytes instead of its address.
        .text
        .global main
main:
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        ldr     x0, text                    // <-- or here
        bl      puts                        // <-- here
        ldp     x29, x30, [sp], #16
        ret
        .data
text:   .asciz  "hello world"
