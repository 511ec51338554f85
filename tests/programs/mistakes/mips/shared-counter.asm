# expect: check. A function counts in its caller's $s0.
main:
        li      $s0, 0
        jal     bump
        li      $v0, 10
        syscall
bump:
        addi    $s0, $s0, 1                 # <-- here
        jr      $ra
