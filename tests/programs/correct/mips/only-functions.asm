# A file of functions with no entry point.
        .globl  length
        .globl  sum
length:
        li      $v0, 0
next:
        lb      $t0, 0($a0)
        beqz    $t0, out
        addi    $v0, $v0, 1
        addi    $a0, $a0, 1
        j       next
out:
        jr      $ra
sum:
        addi    $sp, $sp, -4
        sw      $ra, 0($sp)
        jal     length
        addi    $v0, $v0, 1
        lw      $ra, 0($sp)
        addi    $sp, $sp, 4
        jr      $ra
