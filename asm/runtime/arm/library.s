@ Stubs for the system calls of code that we did not assemble: the C library's,
@ and those of supplied objects. After the link, harness/toolchain/elf/library.py
@ gives one to each such `svc`, and harness/arch/arm/detours.py fills it in.
@
@ A Thumb `svc` is shorter than a branch, so the branch takes the place of the
@ instruction before it, and that one moves here.

        .syntax unified
        .include "hook.inc"

        .equ    STUBS,  192

.macro spare_stub
        .thumb
.Lstub\@:
        nop                                     @ becomes the instruction that has moved
        nop
        bx      pc
        nop
        .arm
        __asmlab_stub in_library=1              @ ARM code comes straight here
        ldr     pc, [pc, #-4]
.Lback\@:
        .word   0                               @ becomes the address to go back to
        .word   0, 0, 0                         @ become a note of what was patched
        .pushsection .asmlab.library, ""
        .word   .Lstub\@, .Lback\@
        .popsection
.endm

        .section .asmlab.text, "ax"
        .balign 4
        .rept   STUBS
        spare_stub
        .endr
