# Unsigned integers of up to 2,304 bits, for exact conversion between binary
# and decimal fractions. Each is an array of words, lowest first, of which the
# first `big_size` bytes are in use. No function here calls another.

        .equ    BIG_SIZE, 4 * 72

variable big_size
variable numerator, BIG_SIZE
variable denominator, BIG_SIZE
variable margin, BIG_SIZE
variable shortfall, BIG_SIZE

# big OPERATION, NUMBER, ...: call big_OPERATION, with constants and addresses as arguments.
.macro big operation, first, second, third=0
        la      $a0, \first
        la      $a1, \second
        la      $a2, \third
        jal     big_\operation
.endm

# big_set: number = high * 2^32 + low.
#   in   $a0  number
#        $a1  low
#        $a2  high
function big_set
        lw      $t0, big_size
        addu    $t0, $t0, $a0
.Lclear_word:
        addiu   $t0, $t0, -4
        sw      $zero, 0($t0)
        bne     $t0, $a0, .Lclear_word
        sw      $a1, 0($a0)
        sw      $a2, 4($a0)
        jr      $ra

# big_scale: number = number * factor + addend.
#   in   $a0  number
#        $a1  factor
#        $a2  addend
function big_scale
        lw      $t0, big_size
        addu    $t0, $t0, $a0
.Lscale_word:
        lw      $t1, 0($a0)
        mthi    $zero
        mtlo    $a2
        maddu   $t1, $a1
        mflo    $t1
        mfhi    $a2                             # the carry
        sw      $t1, 0($a0)
        addiu   $a0, $a0, 4
        bne     $a0, $t0, .Lscale_word
        jr      $ra

# big_subtract: difference = larger - smaller.
#   in   $a0  difference, which may be `larger` itself
#        $a1  larger
#        $a2  smaller
function big_subtract
        lw      $t0, big_size
        addu    $t0, $t0, $a0
        li      $t1, 0                          # the borrow
.Lsubtract_word:
        lw      $t2, 0($a1)
        lw      $t3, 0($a2)
        sltu    $t4, $t2, $t3
        subu    $t2, $t2, $t3
        sltu    $t5, $t2, $t1
        subu    $t2, $t2, $t1
        or      $t1, $t4, $t5
        sw      $t2, 0($a0)
        addiu   $a0, $a0, 4
        addiu   $a1, $a1, 4
        addiu   $a2, $a2, 4
        bne     $a0, $t0, .Lsubtract_word
        jr      $ra

# big_compare: the sign of first - second.
#   in   $a0  first
#        $a1  second
#   out  $v0  -1, 0 or 1
function big_compare
        lw      $t0, big_size
.Lcompare_word:
        addiu   $t0, $t0, -4
        addu    $t1, $a0, $t0
        addu    $t2, $a1, $t0
        lw      $t1, 0($t1)
        lw      $t2, 0($t2)
        bne     $t1, $t2, .Lcompared
        bnez    $t0, .Lcompare_word
.Lcompared:
        sltu    $v0, $t2, $t1
        sltu    $t1, $t1, $t2
        subu    $v0, $v0, $t1
        jr      $ra
