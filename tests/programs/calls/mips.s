# Makes the system calls in `script`: each is a number and four arguments, and a 0 ends them.
# After each, `report` is written to descriptor 99: the result, and then the calls' buffer.
        .bss
        .balign 4096
pages:  .skip   4 * 4096
script: .skip   16384
report: .skip   8
buffer: .skip   248

        .text
        .globl  __start
__start:
        la      $s0, script
        la      $s1, report
        addiu   $sp, $sp, -32
        sw      $zero, 16($sp)
        sw      $zero, 20($sp)
next:   lw      $v0, 0($s0)
        beqz    $v0, done
        lw      $a0, 4($s0)
        lw      $a1, 8($s0)
        lw      $a2, 12($s0)
        lw      $a3, 16($s0)
        addiu   $s0, $s0, 20
        syscall
        beqz    $a3, keep
        negu    $v0, $v0
keep:   sw      $v0, 0($s1)
        li      $a0, 99
        move    $a1, $s1
        li      $a2, 256
        li      $v0, 4004
        syscall
        addiu   $t0, $s1, 256
clear:  addiu   $t0, $t0, -4
        sw      $zero, 0($t0)
        bne     $t0, $s1, clear
        b       next
done:   li      $a0, 0
        li      $v0, 4001
        syscall
