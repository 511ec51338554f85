# expect: run. The recursion never reaches its base case.
main:
        li      $a0, 3
        jal     f
        li      $v0, 10
        syscall
f:
        beqz    $a0, out
        addi    $sp, $sp, -4
        sw      $ra, 0($sp)
        addi    $a0, $a0, -2
        jal     f                           # <-- here
        lw      $ra, 0($sp)
        addi    $sp, $sp, 4
out:
        jr      $ra
