# The 25th Fibonacci number, by recursion, as many times as the input says.

        .text
        .globl  main
main:   li      $v0, 5
        syscall
        move    $s2, $v0
again:  beqz    $s2, done
        jal     work
        addi    $s2, $s2, -1
        j       again
done:   move    $a0, $v0
        li      $v0, 1
        syscall
        li      $v0, 10
        syscall

work:   li      $a0, 25
fib:    blt     $a0, 2, small
        addi    $sp, $sp, -12
        sw      $ra, 0($sp)
        sw      $s0, 4($sp)
        sw      $s1, 8($sp)
        move    $s0, $a0
        addi    $a0, $s0, -1
        jal     fib
        move    $s1, $v0
        addi    $a0, $s0, -2
        jal     fib
        add     $v0, $v0, $s1
        lw      $ra, 0($sp)
        lw      $s0, 4($sp)
        lw      $s1, 8($sp)
        addi    $sp, $sp, 12
        jr      $ra
small:  move    $v0, $a0
        jr      $ra
