# expect: check. A function leaves its result in $t0, and the caller reads $v0.
main:
        li      $a0, 1
        jal     f                           # <-- or here
        move    $a0, $v0                    # <-- here
        li      $v0, 1
        syscall
        li      $v0, 10
        syscall
f:
        add     $t0, $a0, $a0
        jr      $ra
