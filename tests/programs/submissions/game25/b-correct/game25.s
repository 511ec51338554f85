// Student B: Card Game 25, with a line for every turn.
// A card is its face, plus 0x40 to subtract and 0x80 if it is red. The pack is made at the start.

    .section .rodata
title:      .asciz "Card Game 25: the first player to make the total 25 wins\n"
turn_text:  .asciz "P"
total_text: .asciz " -> total = "
win_text:   .asciz "The winner is player #"
none_text:  .asciz "Out of cards. Nobody won."
newline:    .asciz "\n"

    .bss
pack:       .space 52
hands:      .space 52
noise:      .space 104
digits:     .space 8

    .text
    .global _start
_start:
    adr x0, title
    bl print
    bl make_pack
    bl mix
    bl share
    bl play
    mov w19, w0
    cbz w19, nobody
    adr x0, win_text
    bl print
    mov w0, w19
    bl print_number
    b leave
nobody:
    adr x0, none_text
    bl print
leave:
    adr x0, newline
    bl print
    mov x0, 0
    mov x8, 93
    svc 0

make_pack:
    ldr x0, =pack
    mov w1, 0
1:  mov w2, 1
2:  orr w3, w1, w2
    strb w3, [x0], 1
    add w2, w2, 1
    cmp w2, 13
    b.le 2b
    add w1, w1, 0x40
    cmp w1, 0x100
    b.lt 1b
    ret

// for i = 0 to 50: swap pack[i] with pack[i + noise[i] % (52 - i)]
mix:
    ldr x0, =noise
    mov x1, 104
    mov x2, 0
    mov x8, 278
    svc 0
    ldr x0, =noise
    ldr x1, =pack
    mov x2, 0
1:  ldrh w3, [x0, x2, lsl 1]
    mov x4, 52
    sub x4, x4, x2
    udiv x5, x3, x4
    msub x3, x5, x4, x3
    add x3, x3, x2
    ldrb w5, [x1, x2]
    ldrb w6, [x1, x3]
    strb w6, [x1, x2]
    strb w5, [x1, x3]
    add x2, x2, 1
    cmp x2, 51
    b.lt 1b
    ret

// Card i goes to hands[i % 4][i / 4].
share:
    ldr x0, =pack
    ldr x1, =hands
    mov x2, 0
    mov x6, 13
1:  and x3, x2, 3
    lsr x4, x2, 2
    madd x3, x3, x6, x4
    ldrb w5, [x0, x2]
    strb w5, [x1, x3]
    add x2, x2, 1
    cmp x2, 52
    b.lt 1b
    ret

// Returns the winner, or 0.
play:
    stp x29, x30, [sp, -48]!
    stp x19, x20, [sp, 16]
    str x21, [sp, 32]
    mov w21, 0                      // total
    mov x19, 0                      // round
next_round:
    mov x20, 0                      // player
next_turn:
    ldr x0, =hands
    mov x1, 13
    madd x1, x20, x1, x19
    ldrb w0, [x0, x1]
    and w1, w0, 15
    tbz w0, 7, 1f
    neg w1, w1
1:  tbz w0, 6, 2f
    neg w1, w1
2:  add w21, w21, w1
    add x20, x20, 1
    adr x0, turn_text
    bl print
    mov w0, w20
    bl print_number
    adr x0, total_text
    bl print
    mov w0, w21
    bl print_number
    adr x0, newline
    bl print
    mov w0, w20
    cmp w21, 25
    b.eq played
    cmp x20, 4
    b.lt next_turn
    add x19, x19, 1
    cmp x19, 13
    b.lt next_round
    mov w0, 0
played:
    ldr x21, [sp, 32]
    ldp x19, x20, [sp, 16]
    ldp x29, x30, [sp], 48
    ret

print_number:
    ldr x1, =digits + 7
    cmp w0, 0
    cneg w2, w0, lt
    mov w3, 10
1:  udiv w4, w2, w3
    msub w5, w4, w3, w2
    add w5, w5, '0'
    strb w5, [x1, -1]!
    mov w2, w4
    cbnz w2, 1b
    tbz w0, 31, 2f
    mov w5, '-'
    strb w5, [x1, -1]!
2:  mov x0, x1
    b print

print:
    mov x1, x0
    mov x2, 0
1:  ldrb w3, [x1, x2]
    cbz w3, 2f
    add x2, x2, 1
    b 1b
2:  mov x0, 1
    mov x8, 64
    svc 0
    ret
