# A menu asks again until it has an answer, and a search returns from inside its recursion.
main:
        jal     ask
        move    $a0, $v0
        li      $a1, 9
        jal     gcd
        move    $a0, $v0
        li      $v0, 1
        syscall
        li      $v0, 10
        syscall
ask:
        li      $v0, 5
        syscall
        blez    $v0, ask
        jr      $ra
gcd:
        beqz    $a1, found
        addi    $sp, $sp, -4
        sw      $ra, 0($sp)
        div     $a0, $a1
        move    $a0, $a1
        mfhi    $a1
        jal     gcd
        lw      $ra, 0($sp)
        addi    $sp, $sp, 4
        jr      $ra
found:
        move    $v0, $a0
        jr      $ra
