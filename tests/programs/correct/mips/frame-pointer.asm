# A frame of variable size, a fifth argument on the stack and two results.
main:
        li      $a0, 3
        li      $t0, 5
        addi    $sp, $sp, -20
        sw      $t0, 16($sp)
        jal     work
        addi    $sp, $sp, 20
        add     $a0, $v0, $v1
        li      $v0, 1
        syscall
        li      $v0, 10
        syscall
work:
        addi    $sp, $sp, -12
        sw      $ra, 8($sp)
        sw      $fp, 4($sp)
        sw      $s0, 0($sp)
        move    $fp, $sp
        lw      $s0, 28($fp)
        sll     $t0, $a0, 2
        sub     $sp, $sp, $t0
        sw      $zero, 0($sp)
        jal     both
        add     $v0, $v0, $s0
        move    $sp, $fp
        lw      $s0, 0($sp)
        lw      $fp, 4($sp)
        lw      $ra, 8($sp)
        addi    $sp, $sp, 12
        jr      $ra
both:
        li      $t0, 2
        div     $a0, $t0
        mflo    $v0
        mfhi    $v1
        jr      $ra
