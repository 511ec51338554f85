# Assembled ahead of a translated MARS program: what its `syscall` becomes.
#
# A MARS service keeps every register and the memory below $sp, so nothing is
# free to hold an address. But the service's number is small: the stub turns
# $v0 itself into the address of a slot, and saves $ra there.
#
# The slots start on a 64 KiB line, and __asmlab_page is the high half of their
# address. %hi would say the same, but for each %hi that its %lo does not follow
# at once, the assembler searches the whole program.

        .set    noreorder
        .set    noat

.macro service
.Lasmlab_site\@:
        j       .Lasmlab_stub\@
        nop
        .pushsection .asmlab.sites, ""
        .word   .Lasmlab_site\@, .Lasmlab_stub\@
        .section .asmlab.stubs, "ax"
.Lasmlab_stub\@:
        tgeiu   $v0, 64                         # no such service
        sll     $v0, $v0, 16 + 2
        ori     $v0, $v0, %lo(__asmlab_page)
        rotr    $v0, $v0, 16
        sw      $ra, 0($v0)
        jal     __asmlab_service
        nop
        lui     $ra, %lo(__asmlab_page)
        j       .Lasmlab_site\@ + 8
        lw      $ra, %lo(__asmlab_saved + 4 * 31)($ra)
        .popsection
.endm
