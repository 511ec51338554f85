# Floats and doubles, with $f20 saved as a pair.
        .data
pi:     .double 3.14
half:   .float  0.5
        .text
main:
        l.d     $f12, pi
        jal     area
        mov.d   $f12, $f0
        li      $v0, 3
        syscall
        li      $v0, 6
        syscall
        l.s     $f1, half
        c.lt.s  $f0, $f1
        bc1t    small
        mul.s   $f0, $f0, $f1
small:
        mov.s   $f12, $f0
        li      $v0, 2
        syscall
        li      $t0, 3
        mtc1    $t0, $f4
        cvt.d.w $f4, $f4
        cvt.s.d $f12, $f4
        cvt.w.s $f6, $f12
        mfc1    $a0, $f6
        li      $v0, 1
        syscall
        mtc1    $zero, $f8
        mtc1    $zero, $f9
        add.d   $f8, $f8, $f4
        li      $v0, 10
        syscall
area:
        addi    $sp, $sp, -12
        s.d     $f20, 0($sp)
        sw      $ra, 8($sp)
        mov.d   $f20, $f12
        jal     square
        mul.d   $f0, $f0, $f20
        l.d     $f20, 0($sp)
        lw      $ra, 8($sp)
        addi    $sp, $sp, 12
        jr      $ra
square:
        mul.d   $f0, $f12, $f12
        jr      $ra
