# expect: run. The buffer's contents are passed instead of its address.
        .data
buffer: .space  20
        .text
main:
        lw      $a0, buffer                 # <-- or here
        li      $a1, 20
        li      $v0, 8
        syscall                             # <-- here
        li      $v0, 10
        syscall
