# expect: run. main has no exit, and runs on into the function that it called.
main:
        li      $a0, 1
        jal     f
        move    $a0, $v0
        li      $v0, 1
        syscall                             # <-- here
f:
        move    $v0, $zero
        jr      $ra
