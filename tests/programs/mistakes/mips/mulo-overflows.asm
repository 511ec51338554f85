# expect: run. A checked multiplication overflows.
main:
        li      $t0, 100000
        mulo    $t1, $t0, $t0               # <-- here
        li      $v0, 10
        syscall
