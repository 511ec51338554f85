# expect: check. bgezal is a call too, and $ra is not saved.
main:
        li      $a0, -1
        jal     f
        li      $v0, 10
        syscall
f:
        bltz    $a0, out
        bgezal  $a0, g                      # <-- here
out:
        jr      $ra
g:
        jr      $ra
