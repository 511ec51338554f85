# Prints a million numbers, one a line.
        .text
        .globl  main
main:   li      $t0, 0
        li      $t1, 1000000
next:   move    $a0, $t0
        li      $v0, 1
        syscall
        li      $a0, 10
        li      $v0, 11
        syscall
        addi    $t0, $t0, 1
        bne     $t0, $t1, next
        li      $v0, 10
        syscall
