# expect: check. A rare path moves $sp by 6 and stores a word there.
main:
        li      $a0, 0
        jal     f
        li      $v0, 10
        syscall
f:
        beqz    $a0, out
        addi    $sp, $sp, -6                # <-- here
        sw      $a0, 0($sp)
        addi    $sp, $sp, 6
out:
        jr      $ra
