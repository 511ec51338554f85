# expect: run. A value is passed down two calls as an address.
        .data
n:      .word   12
        .text
main:
        lw      $a0, n                      # <-- or here
        jal     outer
        li      $v0, 10
        syscall
outer:
        addi    $sp, $sp, -4
        sw      $ra, 0($sp)
        move    $a1, $a0
        jal     inner
        lw      $ra, 0($sp)
        addi    $sp, $sp, 4
        jr      $ra
inner:
        lw      $v0, 4($a1)                 # <-- here
        jr      $ra
