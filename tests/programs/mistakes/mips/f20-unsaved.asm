# expect: check. A function changes the double in $f20 without saving it.
main:
        li      $v0, 44
        syscall
        mov.d   $f12, $f0
        jal     f
        li      $v0, 10
        syscall
f:
        add.d   $f20, $f12, $f12            # <-- here
        mov.d   $f0, $f20
        jr      $ra
