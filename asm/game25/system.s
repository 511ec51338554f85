// The three things that the game asks of Linux.
//
// A system call may do less than it was asked, or be interrupted before it
// does anything. Each loop here goes on until the job is done, and ends the
// program with status 1 on a real error.

        .include "common.inc"

        .equ    FAILURE, 1

// random_byte: one byte from the kernel's generator.
//   out  w0  0..255
function random_byte
        sub     sp, sp, #16             // room for the byte
        .cfi_adjust_cfa_offset 16
.Lask:
        mov     x0, sp
        mov     x1, #1
        mov     x2, #0                  // no flags
        mov     x8, #SYS_GETRANDOM
        svc     #0
        cmn     x0, #EINTR
        b.eq    .Lask
        cmp     x0, #0
        b.eq    .Lask                   // short: no byte came
        b.lt    fail

        ldrb    w0, [sp]
        add     sp, sp, #16
        .cfi_adjust_cfa_offset -16
        ret
end random_byte

// write_all: send bytes to standard output.
//   in   x0  address of the first byte
//        x1  how many
next    .req    x1
left    .req    x2
function write_all
        mov     left, x1
        mov     next, x0
.Lwrite:
        mov     x0, #STDOUT
        mov     x8, #SYS_WRITE
        svc     #0
        cmn     x0, #EINTR
        b.eq    .Lwrite
        tbnz    x0, #63, fail           // negative
        add     next, next, x0
        subs    left, left, x0
        b.ne    .Lwrite
        ret
end write_all
        .unreq  next
        .unreq  left

// fail: end the program with status 1. It does not return.
function fail
        mov     w0, #FAILURE
        b       exit
end fail

// exit: end the program. It does not return.
//   in   w0  status
function exit
        mov     x8, #SYS_EXIT
        svc     #0
end exit
