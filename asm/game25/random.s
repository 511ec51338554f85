// Fair random numbers.
//
// A byte modulo 52 is not fair: 256 is four 52s and 48 more, so 0..47 would
// come up five times for every four of 48..51. We cut the byte's range into
// runs of `bound` values and draw again if it lands in the incomplete last run.

        .include "common.inc"

        .equ    BYTE_VALUES, 256

// random_below: a number drawn evenly from 0 to bound - 1.
//   in   w0  bound, 1..256
//   out  w0  the number
bound   .req    w19
limit   .req    w20
function random_below
        save    x29, x30
        mov     x29, sp
        save    x19, x20
        mov     bound, w0

        mov     limit, #BYTE_VALUES     // rounded down to whole runs
        udiv    limit, limit, bound
        mul     limit, limit, bound
.Ldraw:
        bl      random_byte
        cmp     w0, limit
        b.hs    .Ldraw
        udiv    w1, w0, bound
        msub    w0, w1, bound, w0       // the remainder

        restore x19, x20
        restore x29, x30
        ret
end random_below
        .unreq  bound
        .unreq  limit
