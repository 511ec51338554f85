.data
format: .asciz "%d %f %s\n"
name: .asciz "ann"
.balign 4
list: .word 2, 1
.text
.global main
main: stp x29, x30, [sp, -16]!
mov w0, -3
bl negate
mov w1, w0
ldr x0, =format
fmov d0, 2.5
ldr x2, =name
bl printf
ldr x0, =list
mov x1, 2
mov x2, 4
adr x3, compare
bl qsort
fmov s0, 3.0
adr x9, half
blr x9
ldr x0, =name
bl say
mov x0, 0xffffffff
bl minus
mov w0, 2
bl down
mov w0, 0
bl exit
negate: neg w0, w0
ret
compare: ldr w0, [x0]
ldr w1, [x1]
sub w0, w0, w1
ret
half: fmov s1, 0.5
fmul s0, s0, s1
ret
say: b puts
minus: mov w0, -1
ret
down: stp x29, x30, [sp, -16]!
cbz w0, 1f
sub w0, w0, 1
bl down
1: ldp x29, x30, [sp], 16
ret
