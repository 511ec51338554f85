# Tail calls, mutual recursion and a late prologue.
main:
        li      $a0, 5
        jal     even
        li      $a0, 5
        jal     fact
        move    $a0, $v0
        jal     show
        li      $v0, 10
        syscall
even:
        beqz    $a0, yes
        addi    $a0, $a0, -1
        j       odd
yes:
        li      $v0, 1
        jr      $ra
odd:
        li      $v0, 0
        beqz    $a0, no
        addi    $a0, $a0, -1
        b       even
no:
        jr      $ra
fact:
        bgt     $a0, 1, deeper
        li      $v0, 1
        jr      $ra
deeper:
        subu    $sp, $sp, 8
        sw      $ra, 4($sp)
        sw      $a0, 0($sp)
        sub     $a0, $a0, 1
        jal     fact
        lw      $a0, 0($sp)
        lw      $ra, 4($sp)
        addu    $sp, $sp, 8
        mul     $v0, $v0, $a0
        jr      $ra
show:
        li      $v0, 1
        syscall
        jr      $ra
