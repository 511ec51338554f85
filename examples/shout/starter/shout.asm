# Read a line of up to 80 characters, and print it in capitals.

        .eqv    PRINT_STRING    4
        .eqv    READ_STRING     8
        .eqv    EXIT            10

        .text
        .globl  main
main:
        # Your code goes here.

        li      $v0, EXIT
        syscall
