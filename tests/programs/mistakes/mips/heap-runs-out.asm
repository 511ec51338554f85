# expect: run. A loop allocates for ever.
main:
        li      $a0, 65536
        li      $v0, 9
        syscall                             # <-- here
        j       main
