# expect: run. The program reads a number that is not there.
main:
        jal     ask
        li      $v0, 10
        syscall
ask:
        li      $v0, 5
        syscall                             # <-- here
        jr      $ra
