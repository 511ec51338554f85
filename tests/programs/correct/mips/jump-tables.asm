# Tables of addresses, of offsets and of jumps, and function pointers.
        .data
table:  .word   zero_case, one_case
calls:  .word   double, negate
        .text
main:
        li      $v0, 5
        syscall
        move    $s0, $v0
        move    $a0, $s0
        jal     choose
        move    $a0, $s0
        jal     hop
        sll     $t0, $s0, 2
        lw      $t9, calls($t0)
        li      $a0, 4
        jalr    $t9
        move    $a0, $v0
        li      $v0, 1
        syscall
        li      $v0, 10
        syscall
choose:
        addi    $sp, $sp, -4
        sw      $s0, 0($sp)
        li      $t5, 9
        sll     $t0, $a0, 2
        la      $t1, table
        add     $t0, $t0, $t1
        lw      $t0, 0($t0)
        jr      $t0
zero_case:
        move    $s0, $t5
        j       chosen
one_case:
        addi    $s0, $t5, 1
chosen:
        move    $v0, $s0
        lw      $s0, 0($sp)
        addi    $sp, $sp, 4
        jr      $ra
hop:
        li      $t5, 2
        la      $t0, jumps
        la      $t1, second
        sub     $t1, $t1, $t0
        mul     $t1, $t1, $a0
        add     $t0, $t0, $t1
        jr      $t0
jumps:
        j       low
second:
        j       high
low:
        move    $v0, $t5
        jr      $ra
high:
        neg     $v0, $t5
        jr      $ra
double:
        add     $v0, $a0, $a0
        jr      $ra
negate:
        neg     $v0, $a0
        jr      $ra
