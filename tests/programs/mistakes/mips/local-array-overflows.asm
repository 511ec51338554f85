# expect: run. A loop writes one word past a local array, over $ra.
main:
        jal     other
        jal     fill
        li      $v0, 10
        syscall
other:
        addi    $sp, $sp, -4
        sw      $ra, 0($sp)
        lw      $ra, 0($sp)
        addi    $sp, $sp, 4
        jr      $ra
fill:
        addi    $sp, $sp, -20
        sw      $ra, 16($sp)
        move    $t0, $sp
        li      $t1, 5
loop:
        sw      $t1, 0($t0)                 # <-- here
        addi    $t0, $t0, 4
        addi    $t1, $t1, -1
        bgtz    $t1, loop
        lw      $ra, 16($sp)                # <-- or here
        addi    $sp, $sp, 20
        jr      $ra                         # <-- or here
