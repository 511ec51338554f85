// Names and macros that every file of the game shares.

// A card is one byte: 0 0 S R F F F F. The two suit bits spell
// clubs (00), hearts (01), spades (10) and diamonds (11).
        .equ    FACE_MASK,      0x0f    // F: 1 (ace) to 13 (king)
        .equ    RED_BIT,        0x10    // R: the value is negative
        .equ    SUBTRACT_BIT,   0x20    // S: the value is taken from the tally
        .equ    SUIT_SHIFT,     4

        .equ    PLAYERS,        4
        .equ    HAND_SIZE,      13
        .equ    DECK_SIZE,      PLAYERS * HAND_SIZE

// Linux system calls. The trap: x0 comes back as the result, so the first
// argument is gone. A result from -4095 to -1 is an error number, negated.
// The call's number goes in x8 and its arguments in x0 to x5. Every register
// but x0 survives.
        .equ    SYS_WRITE,      64
        .equ    SYS_EXIT,       93
        .equ    SYS_GETRANDOM,  278
        .equ    EINTR,          4       // a signal came first: try again
        .equ    STDOUT,         1

// function NAME ... end NAME: alignment, size and unwind data for the debugger.
.macro function name
        .text
        .balign 4
        .global \name
        .type   \name, %function
\name:
        .cfi_startproc
.endm

.macro end name
        .cfi_endproc
        .size   \name, . - \name
.endm

// save and restore move registers in pairs, since sp must stay a multiple of 16.
.macro save first, second
        stp     \first, \second, [sp, #-16]!
        .cfi_adjust_cfa_offset 16
        .cfi_rel_offset \first, 0
        .cfi_rel_offset \second, 8
.endm

.macro restore first, second
        ldp     \first, \second, [sp], #16
        .cfi_adjust_cfa_offset -16
        .cfi_restore \first
        .cfi_restore \second
.endm
