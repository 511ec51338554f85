# expect: check. A loop inside a function goes round by jal.
main:
        li      $a0, 0
        jal     f
        li      $v0, 10
        syscall
f:
        li      $t0, 0
loop:
        bge     $t0, $a0, out
        addi    $t0, $t0, 1
        jal     loop                        # <-- here
out:
        jr      $ra
