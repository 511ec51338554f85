.data
hello: .asciiz "hello\n"
x: .double 1.5
y: .float 0.25
.text
main: li $v0, 5
syscall
move $a0, $v0
jal fib
la $a0, hello
jal show
l.d $f12, x
jal twice
l.s $f12, y
jal square
li $a0, -4
jal next
li $t0, 3
addiu $sp, $sp, -4
sw $t0, 0($sp)
jal pushed
addiu $sp, $sp, 4
jal quit
fib: move $v0, $a0
blt $a0, 2, done
addiu $sp, $sp, -12
sw $ra, 0($sp)
sw $a0, 4($sp)
addiu $a0, $a0, -1
jal fib
sw $v0, 8($sp)
lw $a0, 4($sp)
addiu $a0, $a0, -2
jal fib
lw $t0, 8($sp)
addu $v0, $v0, $t0
lw $ra, 0($sp)
addiu $sp, $sp, 12
done: jr $ra
show: li $v0, 4
syscall
jr $ra
twice: add.d $f0, $f12, $f12
jr $ra
square: mul.s $f0, $f12, $f12
jr $ra
next: addiu $a0, $a0, 1
j fib
pushed: lw $t1, 0($sp)
addu $v0, $t1, $t0
jr $ra
quit: li $v0, 10
syscall
