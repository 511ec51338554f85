# expect: check. A sum of doubles is never cleared.
main:
        li      $v0, 44
        syscall
        add.d   $f4, $f4, $f0               # <-- here
        mov.d   $f12, $f4
        li      $v0, 3
        syscall
        li      $v0, 10
        syscall
