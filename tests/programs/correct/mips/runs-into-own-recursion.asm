# A function sets up an argument and runs on into its recursive part.
main:
        li      $a0, 3
        jal     total
        move    $a0, $v0
        li      $v0, 1
        syscall
        li      $v0, 10
        syscall
total:
        li      $a1, 0
step:
        move    $v0, $a1
        beqz    $a0, out
        addi    $sp, $sp, -4
        sw      $ra, 0($sp)
        add     $a1, $a1, $a0
        addi    $a0, $a0, -1
        jal     step
        lw      $ra, 0($sp)
        addi    $sp, $sp, 4
out:
        jr      $ra
