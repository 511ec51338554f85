# A binary tree, an array on the heap, and a deep recursion under a large frame.

        .eqv    TOTAL 1200
        .data
root:   .word   0
        .text
main:   addi    $sp, $sp, -1208
        li      $t0, 0
fill:   sll     $t1, $t0, 2
        add     $t1, $t1, $sp
        sw      $t0, 0($t1)
        addi    $t0, $t0, 1
        blt     $t0, 300, fill
        sw      $t0, TOTAL($sp)
        li      $a0, 20
        li      $v0, 9
        syscall
        addi    $t1, $v0, 20
halves: sh      $t0, 0($v0)
        addi    $v0, $v0, 2
        bne     $v0, $t1, halves
        li      $s0, 0
grow:   la      $a0, root
        move    $a1, $s0
        jal     insert
        addi    $s0, $s0, 1
        blt     $s0, 3, grow
built:  li      $a0, 300
        move    $a1, $sp
        jal     down
        jal     clumsy
        li      $v0, 10
        syscall

insert: lw      $t0, 0($a0)
        beqz    $t0, new
        lw      $t1, 0($t0)
        addi    $a0, $t0, 4
        blt     $a1, $t1, insert
        addi    $a0, $t0, 8
        j       insert
new:    move    $t2, $a0
        li      $a0, 12
        li      $v0, 9
        syscall
        sw      $a1, 0($v0)
        sw      $v0, 0($t2)
        jr      $ra

down:   addi    $sp, $sp, -4
        sw      $ra, 0($sp)
        addi    $a0, $a0, -1
        bnez    $a0, deeper
bottom: j       back
deeper: jal     down
back:   lw      $ra, 0($sp)
        addi    $sp, $sp, 4
        jr      $ra

clumsy: addi    $sp, $sp, -4
        sw      $ra, 0($sp)
        jal     nothing
        sw      $s0, 0($sp)             # overwrites
hurt:   lw      $ra, 0($sp)
        addi    $sp, $sp, 4
nothing:
        jr      $ra
