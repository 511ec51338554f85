# Branches that cover every case between them, so a register is always set.
main:
        li      $v0, 5
        syscall
        ble     $v0, 5, low
        bgt     $v0, 5, high
        j       show
low:
        li      $t0, 1
        j       show
high:
        li      $t0, 2
show:
        move    $a0, $t0
        li      $v0, 1
        syscall
        li      $v0, 10
        syscall
