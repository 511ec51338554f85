# expect: run. A function comes before main, so the program starts in it.
f:
        li      $v0, 1                      # <-- or here
        jr      $ra                         # <-- here
main:
        jal     f
        li      $v0, 10
        syscall
