# Arguments and a result travel on the stack, and temporaries are saved by the callee.
main:
        li      $t0, 3
        addi    $sp, $sp, -8
        sw      $t0, 0($sp)
        sw      $t1, 4($sp)
        jal     square
        lw      $a0, 4($sp)
        addi    $sp, $sp, 8
        li      $v0, 1
        syscall
        li      $v0, 10
        syscall
square:
        addi    $sp, $sp, -4
        sw      $t2, 0($sp)
        lw      $t2, 4($sp)
        mul     $t2, $t2, $t2
        sw      $t2, 8($sp)
        lw      $t2, 0($sp)
        addi    $sp, $sp, 4
        jr      $ra
