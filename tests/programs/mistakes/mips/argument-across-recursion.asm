# expect: check. $a0 is used after the recursive call that changes it.
main:
        li      $a0, 4
        jal     fact
        li      $v0, 10
        syscall
fact:
        li      $v0, 1
        blez    $a0, out
        addi    $sp, $sp, -4
        sw      $ra, 0($sp)
        addi    $a0, $a0, -1
        jal     fact                        # <-- or here
        mul     $v0, $v0, $a0               # <-- here
        lw      $ra, 0($sp)
        addi    $sp, $sp, 4
out:
        jr      $ra
