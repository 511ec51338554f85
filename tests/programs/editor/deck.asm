# Reads a number, and adds it to each card of a deck.
        .data
deck:   .word   3, 1, 4, 1, 5
total:  .word   0
prompt: .asciiz "Add how much? "

        .text
main:   la      $a0, prompt
        li      $v0, 4
        syscall
        li      $v0, 5
        syscall
        move    $a0, $v0
        jal     raise
        lw      $a0, total
        li      $v0, 1
        syscall
        li      $v0, 10
        syscall

# raise: add $a0 to each card, and keep their sum in total.
raise:  la      $t0, deck
        li      $t1, 0
        li      $t3, 0
next:   lw      $t2, 0($t0)
        add     $t2, $t2, $a0
        sw      $t2, 0($t0)
        add     $t3, $t3, $t2
        addi    $t0, $t0, 4
        addi    $t1, $t1, 1
        blt     $t1, 5, next
        sw      $t3, total
        jr      $ra
