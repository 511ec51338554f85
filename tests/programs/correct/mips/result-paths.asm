# Results set on some paths only, a second result, and heap nodes.
main:
        li      $a0, 8
        li      $v0, 9
        syscall
        sw      $zero, 0($v0)
        move    $s0, $v0
        li      $v1, 0
        move    $a0, $s0
        jal     find
        beqz    $v0, none
        move    $a0, $v1
        li      $v0, 1
        syscall
none:
        li      $v0, 5
        syscall
        beq     $v0, 1, same
        li      $v0, 10
        syscall
same:
        li      $a0, 7
        syscall
        li      $v0, 10
        syscall
find:
        lw      $t0, 0($a0)
        li      $v0, 0
        beqz    $t0, back
        li      $v0, 1
        lw      $v1, 4($a0)
back:
        jr      $ra
