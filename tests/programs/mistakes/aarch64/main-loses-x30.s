// expect: run. main calls puts without saving x30.
        .text
        .global main
main:
        adr     x0, text
        bl      puts                        // <-- here
        mov     w0, #0
        ret
text:   .asciz  "hi"
