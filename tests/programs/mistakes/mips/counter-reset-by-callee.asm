# expect: run. The callee resets $t0, which counts the caller's loop.
main:
        li      $t0, 0
loop:
        jal     f                           # <-- or here
        addi    $t0, $t0, 1                 # <-- here
        blt     $t0, 5, loop
        li      $v0, 10
        syscall
f:
        li      $t0, 0
        jr      $ra
