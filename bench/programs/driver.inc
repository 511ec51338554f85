# Reads a count in decimal, and calls `work` that many times.
        .bss
digits: .space  16

        .text
        .globl  __start
__start:
        li      $a0, 0
        la      $a1, digits
        li      $a2, 15
        li      $v0, 4003               # read
        syscall
        la      $t0, digits
        li      $s2, 0
digit:  lbu     $t1, 0($t0)
        blt     $t1, '0', again
        mul     $s2, $s2, 10
        addi    $t1, $t1, -'0'
        add     $s2, $s2, $t1
        addi    $t0, $t0, 1
        j       digit
again:  beqz    $s2, done
        jal     work
        addi    $s2, $s2, -1
        j       again
done:   li      $a0, 0
        li      $v0, 4001               # exit
        syscall
