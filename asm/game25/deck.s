// The deck and the four hands.
//
// Fisher-Yates fills the deck from its last slot down: each slot takes a card
// chosen evenly from those not yet placed, its own included. That gives each
// of the 52! orders the same chance.

        .include "common.inc"

        .data
        .global deck
deck:
        .irp    suit, 0, RED_BIT, SUBTRACT_BIT, SUBTRACT_BIT|RED_BIT
        .irp    face, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13
        .byte   \suit | \face
        .endr
        .endr

        .bss
        .global hands
hands:  .skip   PLAYERS * HAND_SIZE     // four arrays of 13, one after another

// shuffle_deck: put the deck in random order.
cards   .req    x19
slot    .req    x20
function shuffle_deck
        save    x29, x30
        mov     x29, sp
        save    x19, x20

        ldr     cards, =deck
        mov     slot, #DECK_SIZE - 1
.Lswap:
        add     x0, slot, #1
        bl      random_below
        ldrb    w1, [cards, slot]
        ldrb    w2, [cards, w0, uxtw]
        strb    w2, [cards, slot]
        strb    w1, [cards, w0, uxtw]
        subs    slot, slot, #1
        b.ne    .Lswap

        restore x19, x20
        restore x29, x30
        ret
end shuffle_deck
        .unreq  cards
        .unreq  slot

// deal_hands: deal the deck from the top, one card to each player in turn.
top     .req    x9
hand    .req    x10
round   .req    x11
waiting .req    w12
function deal_hands
        ldr     top, =deck
        mov     round, #0
.Lnext_round:
        ldr     hand, =hands
        mov     waiting, #PLAYERS
.Lnext_player:
        ldrb    w0, [top], #1
        strb    w0, [hand, round]
        add     hand, hand, #HAND_SIZE
        subs    waiting, waiting, #1
        b.ne    .Lnext_player
        add     round, round, #1
        cmp     round, #HAND_SIZE
        b.lo    .Lnext_round
        ret
end deal_hands
        .unreq  top
        .unreq  hand
        .unreq  round
        .unreq  waiting
