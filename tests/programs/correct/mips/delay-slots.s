# GNU syntax with filled delay slots.
        .set    noreorder
        .text
        .globl  __start
__start:
        jal     sum
        li      $a0, 4
        move    $a0, $v0
        li      $v0, 4001
        syscall
sum:
        bnez    $a0, 1f
        move    $v0, $zero
        jr      $ra
        nop
1:
        addiu   $sp, $sp, -8
        sw      $ra, 4($sp)
        sw      $s0, 0($sp)
        move    $s0, $a0
        jal     sum
        addiu   $a0, $a0, -1
        addu    $v0, $v0, $s0
        lw      $ra, 4($sp)
        li      $t0, 3
2:
        bnez    $t0, 2b
        addiu   $t0, $t0, -1
        lw      $s0, 0($sp)
        jr      $ra
        addiu   $sp, $sp, 8
