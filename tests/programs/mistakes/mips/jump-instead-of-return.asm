# expect: check. A function jumps back into main's loop and leaves its frame behind.
main:
        li      $s0, 0
again:
        addi    $s0, $s0, 1
        bgt     $s0, 3, end
        jal     f
end:
        li      $v0, 10
        syscall
f:
        addi    $sp, $sp, -4
        sw      $ra, 0($sp)
        li      $s1, 1                      # <-- here
        beq     $s1, $a0, again
        lw      $ra, 0($sp)
        addi    $sp, $sp, 4
        jr      $ra
