# expect: check. One case of a jump table calls without saving $ra.
        .data
table:  .word   zero_case, one_case
        .text
main:
        li      $a0, 0
        jal     f
        li      $v0, 10
        syscall
f:
        sll     $t0, $a0, 2
        lw      $t0, table($t0)
        jr      $t0
zero_case:
        jr      $ra
one_case:
        jal     g                           # <-- here
        jr      $ra
g:
        jr      $ra
