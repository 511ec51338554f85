# expect: run. A trap instruction fires.
main:
        li      $t0, 1
        teqi    $t0, 1                      # <-- here
        li      $v0, 10
        syscall
