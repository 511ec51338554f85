# expect: run. The program polls the memory-mapped keyboard.
main:
        lui     $t0, 0xffff
        lw      $t1, 0($t0)                 # <-- here
        li      $v0, 10
        syscall
