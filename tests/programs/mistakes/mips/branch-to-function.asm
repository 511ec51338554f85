# expect: check. A rare path branches to a function instead of calling it.
main:
        li      $v0, 41
        syscall
        beq     $a0, 12345, show            # <-- here
        li      $v0, 10
        syscall
show:
        li      $v0, 1
        syscall
        jr      $ra                         # <-- or here
