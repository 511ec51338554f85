# expect: check. main has no exit on a rare path, and runs on into a function.
main:
        li      $v0, 41
        syscall
        jal     f
        beq     $v0, 12345, rare
        li      $v0, 10
        syscall
rare:
        li      $a0, 1
        li      $v0, 1
        syscall                             # <-- here
f:
        move    $v0, $a0
        jr      $ra
