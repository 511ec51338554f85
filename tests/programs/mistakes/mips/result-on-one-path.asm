# expect: check. A function sets $v0 on one path only, and its caller prints it.
main:
        li      $a0, 1
        jal     f                           # <-- or here
        move    $a0, $v0                    # <-- here
        li      $v0, 1
        syscall
        li      $v0, 10
        syscall
f:
        blez    $a0, out                    # <-- or here
        li      $v0, 1
out:
        jr      $ra                         # <-- or here
