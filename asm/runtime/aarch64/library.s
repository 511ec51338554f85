// Stubs for the system calls of code that we did not assemble: the C library's,
// and those of supplied objects. After the link, harness/toolchain/elf/library.py
// gives one to each such `svc`, and fills in its last four words.

        .include "hook.inc"

        .equ    STUBS,  256

.macro spare_stub
.Lstub\@:
        __asmlab_stub .Lback\@, in_library=1
.Lback\@:
        udf     #0                              // becomes the branch back
        .inst   0, 0, 0                         // become a note of what was patched
        .pushsection .asmlab.library, ""
        .quad   .Lstub\@, .Lback\@
        .popsection
.endm

        .section .asmlab.text, "ax"
        .balign 4
        .rept   STUBS
        spare_stub
        .endr
