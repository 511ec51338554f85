# expect: check. The base case returns without popping.
main:
        li      $a0, 1
        jal     f
        li      $v0, 10
        syscall
f:
        addi    $sp, $sp, -8                # <-- or here
        sw      $ra, 0($sp)
        sw      $s0, 4($sp)
        bgez    $a0, go
        li      $v0, 0
        jr      $ra                         # <-- here
go:
        move    $s0, $a0
        lw      $s0, 4($sp)
        lw      $ra, 0($sp)
        addi    $sp, $sp, 8
        jr      $ra
