# expect: run. $ra and $s0 are loaded from each other's slots.
main:
        li      $s0, 3
        jal     f
        li      $v0, 10
        syscall
f:
        addi    $sp, $sp, -8
        sw      $ra, 0($sp)
        sw      $s0, 4($sp)
        jal     g
        lw      $s0, 0($sp)                 # <-- or here
        lw      $ra, 4($sp)                 # <-- here
        addi    $sp, $sp, 8
        jr      $ra
g:
        jr      $ra
