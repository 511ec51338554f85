# expect: run. A number is printed with the string service.
main:
        li      $a0, 42                     # <-- or here
        li      $v0, 4
        syscall                             # <-- here
        li      $v0, 10
        syscall
