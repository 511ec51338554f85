# expect: run. A macro loads through a register that holds a number.
        .macro  fetch (%r)
        lw      $t0, 0(%r)                  # <-- or here
        .end_macro
main:
        li      $t1, 4                      # <-- or here
        fetch   ($t1)                       # <-- here
        li      $v0, 10
        syscall
