# expect: check. The quotient is fetched after a call that multiplies.
main:
        li      $a0, 9
        li      $t0, 2
        div     $a0, $t0
        jal     f                           # <-- or here
        mflo    $a0                         # <-- here
        li      $v0, 1
        syscall
        li      $v0, 10
        syscall
f:
        mult    $a0, $a0
        mflo    $v0
        jr      $ra
