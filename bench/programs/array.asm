# A bubble sort of 700 words, as many times as the input says.
        .data
        .align  2
array:  .space  2800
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

work:   li      $t0, 0                  # fill the array in falling order
fill:   li      $t1, 2800
        sub     $t1, $t1, $t0
        sw      $t1, array($t0)
        addi    $t0, $t0, 4
        blt     $t0, 2800, fill

        li      $v0, 0                  # bubble sort, counting the swaps
        li      $t4, 2796
pass:   la      $t0, array
        add     $t3, $t0, $t4
pair:   lw      $t1, 0($t0)
        lw      $t2, 4($t0)
        ble     $t1, $t2, ordered
        sw      $t2, 0($t0)
        sw      $t1, 4($t0)
        addi    $v0, $v0, 1
ordered:
        addi    $t0, $t0, 4
        bne     $t0, $t3, pair
        addi    $t4, $t4, -4
        bgtz    $t4, pass
        jr      $ra
