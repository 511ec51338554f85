# expect: run. The divisor is zero.
main:
        li      $t0, 1
        li      $t1, 0                      # <-- or here
        div     $t2, $t0, $t1               # <-- here
        li      $v0, 10
        syscall
