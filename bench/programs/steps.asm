# Sums an array over and over. It reads a number of rounds, and each round takes 1,000 steps.
        .data
array:  .word   1:166
        .text
        .globl  main
main:   li      $v0, 5
        syscall
        move    $s0, $v0
round:  la      $t0, array
        li      $t1, 166
next:   lw      $t2, 0($t0)
        addu    $t3, $t3, $t2
        sw      $t3, 0($t0)
        addiu   $t0, $t0, 4
        addiu   $t1, $t1, -1
        bgtz    $t1, next
        addiu   $s0, $s0, -1
        bgtz    $s0, round
done:   li      $v0, 10
        syscall
