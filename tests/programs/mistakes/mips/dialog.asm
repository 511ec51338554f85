# expect: run. The program opens a dialog.
main:
        la      $a0, main
        li      $v0, 51
        syscall                             # <-- here
        li      $v0, 10
        syscall
