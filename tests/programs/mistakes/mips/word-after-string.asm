# expect: run. .space follows a string, so its words are unaligned.
        .data
text:   .asciiz "hi"
items:  .space  8                           # <-- or here
        .text
main:
        la      $t0, items
        sw      $zero, 0($t0)               # <-- here
        li      $v0, 10
        syscall
