# Digits are pushed by one loop and popped by another; bytes are pushed too.
main:
        li      $a0, 1234
        jal     digits
        li      $v0, 10
        syscall
digits:
        addi    $sp, $sp, -4
        sw      $ra, 0($sp)
        xor     $t1, $t1, $t1
        and     $t2, $t2, $zero
        andi    $t3, $t3, 0
        sub     $t4, $t4, $t4
split:
        rem     $t0, $a0, 10
        addi    $sp, $sp, -1
        sb      $t0, 0($sp)
        addi    $t1, $t1, 1
        div     $a0, $a0, 10
        bnez    $a0, split
join:
        lb      $a0, 0($sp)
        addi    $sp, $sp, 1
        li      $v0, 1
        syscall
        addi    $t1, $t1, -1
        bgtz    $t1, join
        lw      $ra, 0($sp)
        addi    $sp, $sp, 4
        jr      $ra
