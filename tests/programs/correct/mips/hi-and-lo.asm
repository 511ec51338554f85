# Products and quotients are fetched before calls, and temporaries are pushed around them.
main:
        li      $v0, 5
        syscall
        move    $s0, $v0
        li      $t0, 7
        addi    $sp, $sp, -8
        sw      $t0, 0($sp)
        sw      $t1, 4($sp)
        move    $a0, $s0
        jal     sign
        lw      $t0, 0($sp)
        lw      $t1, 4($sp)
        addi    $sp, $sp, 8
        div     $t0, $s0
        mfhi    $a0
        add     $a0, $a0, $v0
        li      $v0, 1
        syscall
        mulo    $a0, $s0, $s0
        rem     $a0, $a0, $s0
        li      $v0, 0
        jal     maybe
        move    $a0, $v0
        li      $v0, 1
        syscall
        li      $v0, 10
        syscall
sign:
        bltz    $a0, minus
        beqz    $a0, nought
        bgtz    $a0, plus
        jr      $ra
minus:
        li      $v0, -1
        jr      $ra
nought:
        li      $v0, 0
        jr      $ra
plus:
        li      $v0, 1
        jr      $ra
maybe:
        beqz    $a0, out
        li      $v0, 1
out:
        jr      $ra
