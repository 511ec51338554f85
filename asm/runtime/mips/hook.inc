# Assembled ahead of a GNU-syntax source, so that the probe sees each system call.
#
# `syscall` becomes a jump to a stub in the runtime's section. $k0 and $k1
# belong to the kernel, so the probe may use them and no program can miss them.

.macro syscall code:vararg
        .set    push
        .set    noreorder
.Lasmlab_site\@:
        j       .Lasmlab_stub\@
        nop
        .pushsection .asmlab.sites, ""
        .word   .Lasmlab_site\@, .Lasmlab_stub\@
        .section .asmlab.stubs, "ax"
.Lasmlab_stub\@:
        lui     $k1, %hi(.Lasmlab_site\@ + 8)
        j       __asmlab_syscall
        addiu   $k1, $k1, %lo(.Lasmlab_site\@ + 8)
        .popsection
        .set    pop
.endm
