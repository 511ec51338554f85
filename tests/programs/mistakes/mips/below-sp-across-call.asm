# expect: check. $ra is stored below $sp, which never moves.
main:
        jal     f
        li      $v0, 10
        syscall
f:
        sw      $ra, -4($sp)                # <-- here
        jal     g
        lw      $ra, -4($sp)
        jr      $ra
g:
        jr      $ra
