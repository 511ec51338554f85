// The model answer: the greatest signed word of an array.
//
// The greatest so far stays in w0, where `larger` both takes and returns it. The pointer and the
// count must outlast each call, so they live in callee-saved registers.

        .text

// larger: the greater of two signed words.
//   in   w0  a
//        w1  b
//   out  w0
        .global larger
        .type   larger, %function
larger:
        cmp     w0, w1
        csel    w0, w0, w1, ge
        ret
        .size   larger, . - larger

// largest: the greatest signed word of an array.
//   in   x0  words
//        w1  count, at least 1
//   out  w0
next    .req    x19
left    .req    w20

        .global largest
        .type   largest, %function
largest:
        stp     x29, x30, [sp, #-32]!
        mov     x29, sp
        stp     x19, x20, [sp, #16]

        mov     next, x0
        mov     left, w1
        ldr     w0, [next], #4
        b       .Lcount                         // the first word needs no comparison
.Lcompare:
        ldr     w1, [next], #4
        bl      larger
.Lcount:
        subs    left, left, #1
        b.ne    .Lcompare

        ldp     x19, x20, [sp, #16]
        ldp     x29, x30, [sp], #32
        ret
        .size   largest, . - largest

        .unreq  next
        .unreq  left
