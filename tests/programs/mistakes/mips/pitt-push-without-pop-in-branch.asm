# expect: check. One arm of a branch pushes and never pops.
        .globl  main
main:
        li      a0, 0
        jal     f
        li      v0, 10
        syscall
f:
        push    ra
        beq     a0, 0, skip
        push    a0                          # <-- here
        jal     g
skip:
        pop     ra                          # <-- or here
        jr      ra
g:
        jr      ra
