# An unclosed string keeps its last character if that ends an escape.
.data
a: .asciiz "x\n
b: .asciiz "y\\
c: .asciiz "z\"
d: .asciiz "ab
e: .asciiz "p\t\n 
.text
li $v0,4
la $a0,a
syscall
la $a0,b
syscall
la $a0,c
syscall
la $a0,d
syscall
la $a0,e
syscall
