# expect: run. main ends with jr $ra, but nothing called it.
main:
        li      $a0, 1
        li      $v0, 1
        syscall
        jr      $ra                         # <-- here
