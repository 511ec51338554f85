# expect: check. A macro changes $s3 inside a function.
        .macro  bump
        li      $s3, 1                      # <-- or here
        .end_macro
main:
        jal     f
        li      $v0, 10
        syscall
f:
        bump                                # <-- here
        jr      $ra
