# Conditional calls, and a call through jalr with its own link register.
main:
        li      $v0, 5
        syscall
        move    $s0, $v0
        bgezal  $s0, hello
        la      $t0, other
        jalr    $s1, $t0
        li      $v0, 10
        syscall
hello:
        li      $a0, 1
        li      $v0, 1
        syscall
        jr      $ra
other:
        jr      $s1
