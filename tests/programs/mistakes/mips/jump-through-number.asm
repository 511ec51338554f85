# expect: run. jr is given a register that holds a number.
main:
        jal     f
        li      $v0, 10
        syscall
f:
        li      $v0, 12                     # <-- or here
        jr      $v0                         # <-- here
