# expect: run. The loop prints but never counts.
main:
        li      $t0, 0
loop:
        move    $a0, $t0                    # <-- or here
        li      $v0, 1                      # <-- or here
        syscall                             # <-- or here
        blt     $t0, 5, loop                # <-- here
        li      $v0, 10
        syscall
