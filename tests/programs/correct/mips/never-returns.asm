# A helper that exits, macros, a store before sp moves, and unaligned loads.
        .macro  show (%r)
        move    $a0, %r
        li      $v0, 1
        syscall
        .end_macro
        .data
bytes:  .byte   1, 2, 3, 4, 5, 6
keep:   .word   0
        .text
main:
        li      $v0, 5
        syscall
        move    $a0, $v0
        jal     checked
        jal     static
        show    ($v0)
        jal     quit
checked:
        bltz    $a0, bad
        sw      $s0, -4($sp)
        addi    $sp, $sp, -4
        ulw     $s0, bytes+1
        show    ($s0)
        addi    $sp, $sp, 4
        lw      $s0, -4($sp)
        jr      $ra
bad:
        jal     quit
static:
        sw      $ra, keep
        li      $a0, 1
        jal     checked
        li      $v0, 3
        li      $t0, 2
        movn    $v0, $t0, $t0
        lw      $ra, keep
        jr      $ra
quit:
        li      $v0, 10
        syscall
