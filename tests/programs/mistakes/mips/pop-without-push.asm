# expect: check. The base case jumps to an epilogue whose prologue it skipped.
main:
        li      $a0, 1
        jal     f
        li      $v0, 10
        syscall
f:
        beqz    $a0, out                    # <-- here
        addi    $sp, $sp, -4
        sw      $ra, 0($sp)
        jal     g
out:
        lw      $ra, 0($sp)                 # <-- or here
        addi    $sp, $sp, 4                 # <-- or here
        jr      $ra
g:
        jr      $ra
