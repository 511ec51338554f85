# expect: run. The program reads a number and is given a word.
main:
        li      $v0, 5
        syscall                             # <-- here
        li      $v0, 10
        syscall
