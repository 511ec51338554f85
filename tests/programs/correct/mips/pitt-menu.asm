# Pitt style: pushes and pops, a flag, and a loop that always runs.
        .globl  main
main:
        li      s0, 0
again:
        move    a0, s0
        jal     step
        add     s0, s0, v0
        blt     s0, 5, again
        li      v0, 10
        syscall
step:
        push    ra
        push    s0
        li      t1, 0
        beq     a0, 2, skip
        li      t2, 4
        li      t1, 1
skip:
        beq     t1, 0, plain
        move    a0, t2
plain:
        li      t0, 0
each:
        bge     t0, 3, end
        move    s0, t0
        add     t0, t0, 1
        j       each
end:
        jal     one
        pop     s0
        pop     ra
        jr      ra
one:
        li      v0, 1
        jr      ra
