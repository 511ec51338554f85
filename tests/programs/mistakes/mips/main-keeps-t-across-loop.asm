# expect: check. Two calls overwrite the same counter.
main:
        li      $t0, 3
        jal     f                           # <-- or here
        addi    $t0, $t0, 1                 # <-- here
        jal     f
        move    $a0, $t0
        li      $v0, 1
        syscall
        li      $v0, 10
        syscall
f:
        li      $t0, 0
        jr      $ra
