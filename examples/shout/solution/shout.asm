# The model answer: read a line, and print it in capitals.
#
# In ASCII, each small letter lies the same distance above its capital. So the line is changed in
# place, by taking that distance from every byte from 'a' to 'z'.

        .eqv    PRINT_STRING    4
        .eqv    READ_STRING     8
        .eqv    EXIT            10

        .eqv    LINE_SIZE       82              # 80 characters, the newline and the zero
        .eqv    CASE_GAP        32              # from 'A' to 'a'

        .data
line:   .space  LINE_SIZE

        .text
        .globl  main
main:
        la      $a0, line
        li      $a1, LINE_SIZE
        li      $v0, READ_STRING
        syscall

        la      $a0, line
        jal     capitalise

        la      $a0, line
        li      $v0, PRINT_STRING
        syscall

        li      $v0, EXIT
        syscall

# capitalise: turn a string's small letters into capitals, in place.
#   in   $a0  the string, which ends in a zero
capitalise:
        lbu     $t0, ($a0)
        beqz    $t0, capitalise_done
        blt     $t0, 'a', capitalise_next
        bgt     $t0, 'z', capitalise_next
        subi    $t0, $t0, CASE_GAP
        sb      $t0, ($a0)
capitalise_next:
        addi    $a0, $a0, 1
        j       capitalise
capitalise_done:
        jr      $ra
