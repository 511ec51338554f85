# expect: run. The bound of a random number is zero.
main:
        li      $a0, 0
        li      $a1, 0                      # <-- or here
        li      $v0, 42
        syscall                             # <-- here
        li      $v0, 10
        syscall
