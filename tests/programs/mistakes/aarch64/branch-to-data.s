// expect: run. A branch names a variable instead of a label of code.
        .text
        .global _start
_start:
        b       count                       // <-- here
        .data
count:  .word   1
