# It doubles `total` by a call, prints the word's four bytes, and exits with it.
# The assembler moves an instruction into each delay slot, which the line table must survive.
        .data
total:  .word   21
        .text
        .globl  __start
__start: la     $s0, total
        lw      $a0, 0($s0)
        jal     double
store:  sw      $v0, 0($s0)
print:  li      $a0, 1
        move    $a1, $s0
        li      $a2, 4
        li      $v0, 4004               # write
        syscall
        lw      $a0, 0($s0)
        li      $v0, 4001               # exit
        syscall

double: addu    $v0, $a0, $a0
        jr      $ra
