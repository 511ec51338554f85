# A function saves its argument in its caller's frame, and main jumps over the functions.
        j       main
twice:
        sw      $a0, 0($sp)
        addiu   $sp, $sp, -24
        sw      $ra, 20($sp)
        sw      $fp, 16($sp)
        addiu   $fp, $sp, 24
        jal     one
        lw      $t0, 0($fp)
        add     $v0, $v0, $t0
        lw      $ra, -4($fp)
        move    $t0, $fp
        lw      $fp, -8($fp)
        move    $sp, $t0
        jr      $ra
one:
        li      $v0, 1
        jr      $ra
main:
        addiu   $sp, $sp, -16
        li      $a0, 2
        jal     twice
        move    $a0, $v0
        li      $v0, 1
        syscall
        li      $a0, 2
        syscall
        li      $v0, 17
        li      $a0, 0
        syscall
