# expect: check. A value in $v0 is lost when a service is chosen by the callee.
main:
        jal     get
        jal     newline                     # <-- or here
        move    $a0, $v0                    # <-- here
        li      $v0, 1
        syscall
        li      $v0, 10
        syscall
get:
        li      $v0, 7
        jr      $ra
newline:
        li      $a0, 10
        li      $v0, 11
        syscall
        jr      $ra
