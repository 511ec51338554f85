// What the game prints.
//
// A line is put together in a buffer and written whole. The append functions
// take the end of the text so far in x0 and return the new end in x0, so one
// call feeds the next.

        .include "common.inc"

        .equ    LINE_SIZE, 64           // the longest line takes 42

        .section .rodata
player_text:    .asciz  "Player "
plays_text:     .asciz  " plays "
of_text:        .asciz  " of "
tally_text:     .asciz  ", tally "
wins_text:      .asciz  " wins"
nobody_text:    .asciz  "No Winner"

// Names are padded to a power of two, so a shift turns a number into an offset.
        .equ    RANK_NAME_SHIFT, 2
        .equ    SUIT_NAME_SHIFT, 4
.macro names shift, words:vararg
        .irp    word, \words
        .asciz  "\word"
        .p2align \shift
        .endr
.endm
        .p2align SUIT_NAME_SHIFT
suit_names:     names   SUIT_NAME_SHIFT, clubs, hearts, spades, diamonds
rank_names:     names   RANK_NAME_SHIFT, A, 2, 3, 4, 5, 6, 7, 8, 9, 10, J, Q, K

        .bss
line:   .skip   LINE_SIZE

// print_turn: print a line such as "Player 1 plays K of clubs, tally 13".
//   in   w0  player, 1..4
//        w1  card
//        w2  tally after the card
card    .req    w19
tally   .req    w20
function print_turn
        save    x29, x30
        mov     x29, sp
        save    x19, x20
        mov     card, w1
        mov     tally, w2

        bl      start_with_player
        ldr     x1, =plays_text
        bl      append_text
        and     w2, card, #FACE_MASK
        sub     w2, w2, #1              // the ace's name comes first
        ldr     x1, =rank_names
        add     x1, x1, w2, uxtw #RANK_NAME_SHIFT
        bl      append_text
        ldr     x1, =of_text
        bl      append_text
        lsr     w2, card, #SUIT_SHIFT
        ldr     x1, =suit_names
        add     x1, x1, w2, uxtw #SUIT_NAME_SHIFT
        bl      append_text
        ldr     x1, =tally_text
        bl      append_text
        mov     w1, tally
        bl      append_number
        bl      print_line

        restore x19, x20
        restore x29, x30
        ret
end print_turn
        .unreq  card
        .unreq  tally

// print_result: print "Player N wins" or "No Winner".
//   in   w0  the winner, 1..4, or 0 for nobody
function print_result
        save    x29, x30
        mov     x29, sp

        cbz     w0, .Lnobody
        bl      start_with_player
        ldr     x1, =wins_text
        b       .Lfinish
.Lnobody:
        ldr     x0, =line
        ldr     x1, =nobody_text
.Lfinish:
        bl      append_text
        bl      print_line

        restore x29, x30
        ret
end print_result

// start_with_player: begin a new line with "Player N".
//   in   w0  player, 1..4
//   out  x0  end of the text
player  .req    w19
function start_with_player
        save    x29, x30
        mov     x29, sp
        save    x19, x20
        mov     player, w0

        ldr     x0, =line
        ldr     x1, =player_text
        bl      append_text
        mov     w1, player
        bl      append_number

        restore x19, x20
        restore x29, x30
        ret
end start_with_player
        .unreq  player

// print_line: end the line and write it.
//   in   x0  end of the text
function print_line
        mov     w1, #'\n'
        strb    w1, [x0], #1
        ldr     x2, =line
        sub     x1, x0, x2
        mov     x0, x2
        b       write_all               // a tail call: it returns to our caller
end print_line

// append_text: copy a string, without its closing zero.
//   in   x0  end of the text
//        x1  the string
//   out  x0  new end
function append_text
.Lcopy:
        ldrb    w2, [x1], #1
        cbz     w2, .Lcopied
        strb    w2, [x0], #1
        b       .Lcopy
.Lcopied:
        ret
end append_text

// append_number: write a signed number in decimal.
//   in   x0  end of the text
//        w1  the number
//   out  x0  new end
number  .req    w1
ten     .req    w9
rest    .req    w10
cursor  .req    x11
function append_number
        tbz     number, #31, .Lmeasure
        mov     w2, #'-'
        strb    w2, [x0], #1
        neg     number, number

        // Division gives the last digit first, so find the end and fill backwards.
.Lmeasure:
        mov     ten, #10
        mov     rest, number
.Lcount:
        add     x0, x0, #1
        udiv    rest, rest, ten
        cbnz    rest, .Lcount

        mov     cursor, x0
.Ldigit:
        udiv    rest, number, ten
        msub    w2, rest, ten, number
        add     w2, w2, #'0'
        strb    w2, [cursor, #-1]!
        mov     number, rest
        cbnz    number, .Ldigit
        ret
end append_number
        .unreq  number
        .unreq  ten
        .unreq  rest
        .unreq  cursor
