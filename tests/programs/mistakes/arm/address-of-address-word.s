@ expect: check. With `=`, puts gets the address of the word that holds the string's address.
        .data
text:   .asciz  "hi"
        .text
        .global main
main:   push    {r4, lr}
        ldr     r0, =address            @ <-- or here
        bl      puts                    @ <-- here
        pop     {r4, pc}
address:
        .word   text
