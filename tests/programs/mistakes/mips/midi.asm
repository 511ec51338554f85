# expect: run. The program plays a note.
main:
        li      $a0, 60
        li      $v0, 31
        syscall                             # <-- here
        li      $v0, 10
        syscall
