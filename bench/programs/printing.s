# printing.asm as one would write it for GNU as: it makes its own digits, and buffers them.
        .equ    NUMBERS,  1000000
        .equ    BUFFERED, 4096
        .equ    LONGEST,  12            # bytes in a line

        .bss
line:   .space  LONGEST
line_end:
buffer: .space  BUFFERED
full:   .space  LONGEST

        .text
        .globl  __start
__start:
        li      $s0, 0                  # the number
        li      $s1, NUMBERS
        la      $s2, buffer             # where the next byte goes
        la      $s3, full
        la      $s4, line_end
        li      $s5, 10

number: addiu   $t0, $s4, -1            # the line is made from its end
        li      $t1, '\n'
        sb      $t1, 0($t0)
        move    $t2, $s0
digit:  divu    $zero, $t2, $s5
        mfhi    $t1
        mflo    $t2
        addiu   $t1, $t1, '0'
        addiu   $t0, $t0, -1
        sb      $t1, 0($t0)
        bnez    $t2, digit

copy:   lbu     $t1, 0($t0)
        sb      $t1, 0($s2)
        addiu   $t0, $t0, 1
        addiu   $s2, $s2, 1
        bne     $t0, $s4, copy

        addiu   $s0, $s0, 1
        beq     $s0, $s1, flush
        bltu    $s2, $s3, number
flush:  li      $a0, 1
        la      $a1, buffer
        subu    $a2, $s2, $a1
        li      $v0, 4004               # write
        syscall
        la      $s2, buffer
        bne     $s0, $s1, number

        li      $a0, 0
        li      $v0, 4001               # exit
        syscall
