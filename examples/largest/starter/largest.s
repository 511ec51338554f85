// The greatest signed word of an array. Write both functions.

        .text

// larger: the greater of two signed words.
//   in   w0  a
//        w1  b
//   out  w0
        .global larger
        .type   larger, %function
larger:
        // Your code goes here.
        ret
        .size   larger, . - larger

// largest: the greatest signed word of an array. It compares them by calling `larger`.
//   in   x0  words
//        w1  count, at least 1
//   out  w0
        .global largest
        .type   largest, %function
largest:
        // Your code goes here.
        ret
        .size   largest, . - largest
