# expect: run. An address is added to a label that is already an address.
        .data
items:  .word   1, 2
        .text
main:
        la      $t0, items                  # <-- or here
        lw      $t1, items($t0)             # <-- here
        li      $v0, 10
        syscall
