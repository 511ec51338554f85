# expect: check. The number read into $v0 is stored after a call has replaced it.
main:
        li      $t0, 1
        li      $t1, 2
        jal     f                           # <-- or here
        add     $a0, $t0, $t1               # <-- here
        li      $v0, 1
        syscall
        li      $v0, 10
        syscall
f:
        li      $t0, 5
        li      $t1, 6
        jr      $ra
