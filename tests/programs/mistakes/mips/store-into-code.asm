# expect: run. A store goes to a code label.
main:
        la      $t0, main                   # <-- or here
        sw      $zero, 0($t0)               # <-- here
        li      $v0, 10
        syscall
