# expect: check. $s0 and $s1 are saved in one slot.
main:
        jal     f
        li      $v0, 10
        syscall
f:
        addi    $sp, $sp, -8
        sw      $s0, 0($sp)
        sw      $s1, 0($sp)                 # <-- here
        li      $s0, 1                      # <-- or here
        li      $s1, 2
        lw      $s0, 0($sp)                 # <-- or here
        lw      $s1, 0($sp)
        addi    $sp, $sp, 8
        jr      $ra
