@ Assembled ahead of the user's source, so that the probe sees each system call.
@
@ `svc` and `swi` become one instruction of the same size that leads to a stub
@ in the runtime's section, which keeps the user's addresses and lines. In ARM
@ code that is a branch. No Thumb branch of two bytes reaches so far, so there
@ it is a trap, and the probe's handler makes the jump.
@
@ No register is free and the stack may be broken, so the stub turns r7 into the
@ address of the call's entry in the table of routes, and loads r7 back from
@ there: an entry is the call's own number, plus its marks. Nothing compares, so
@ the flags stay as they are.
@
@ The user may have chosen either syntax and an old CPU, so the stub is written
@ in what they all accept, and anything newer is a number.

@ movt r7, #:upper16:SYMBOL
.macro __asmlab_within symbol
        .reloc  ., R_ARM_MOVT_ABS, \symbol
        .inst   0xe3407000
.endm

@ The instruction that Linux keeps for breakpoints.
.macro __asmlab_trap
        .inst   0xe7f001f0
.endm

@ Save the registers at r7, an offset into __asmlab_saved, and go to a routine of
@ recorder.s, which returns by way of r12.
.macro __asmlab_enter routine, back
        __asmlab_within __asmlab_saved
        stmia   r7, {r0-r12}
        adr     r12, \back
        b       \routine
.endm

@ A library's calls are never seeded or watched: malloc's getrandom would change a seed's game.
.macro __asmlab_stub in_library=0
        mcr     p15, 0, r7, c13, c0, 2          @ for a number beyond the table
        .inst   0xe6e97017                      @ usat r7, #9, r7
        mov     r7, r7, lsl #1
        __asmlab_within __asmlab_routes         @ the table starts on a 64 KiB line
        ldrh    r7, [r7]
.if \in_library
        bic     r7, r7, #0xc000
.endif
        add     pc, pc, r7, lsr #10             @ to one of 16 branches, by the four marks
        .inst   0
        b       .Lasmlab_call\@                 @ none
        .rept   7
        b       .Lasmlab_marked\@
        .endr
        b       .Lasmlab_watched\@              @ that mark alone
        .rept   7
        b       .Lasmlab_marked\@
        .endr
.Lasmlab_marked\@:
        mov     r7, r7, lsl #7                  @ each call has 128 bytes of its own
.if \in_library
        __asmlab_enter __asmlab_before_library, .Lasmlab_watched\@
.else
        __asmlab_enter __asmlab_before, .Lasmlab_watched\@
.endif
.Lasmlab_watched\@:                             @ recorder.s knows the order of the next five
        __asmlab_trap                           @ the host resumes at the svc or after it
.Lasmlab_call\@:
        .inst   0xef000000                      @ svc #0
        b       .Lasmlab_done\@
        __asmlab_trap                           @ the same two, for a call that is recorded
        .inst   0xef000000
        mov     r7, #0
        __asmlab_enter __asmlab_after, .Lasmlab_done\@
.Lasmlab_done\@:
.endm

@ List a trap from which the probe's handler jumps to a destination.
.macro __asmlab_jump trap, destination
        .pushsection .asmlab.jumps, "a"
        .balign 4
        .word   \trap, \destination
        .popsection
.endm

.macro __asmlab_hook condition, immediate:vararg
.ifb \immediate
        .error  "`svc` needs a number after it, as in `svc #0`"
        .exitm
.endif
        .loc_mark_labels 1                      @ or the line table would have only the stub
.Lasmlab_site\@:
        .loc_mark_labels 0
        .pushsection .asmlab.stubs, "ax"
.Lasmlab_sample\@: .inst 0                      @ it has two bytes only in Thumb code
        .set    .Lasmlab_size, . - .Lasmlab_sample\@
        .arm
        .balign 4
        swial   \immediate                      @ a Pi ignores the number, but it must assemble
.Lasmlab_stub\@:
.if .Lasmlab_size == 4
        __asmlab_stub
        b       .Lasmlab_site\@ + 4
        .popsection
        b\condition .Lasmlab_stub\@
.else
    .ifb \condition
        __asmlab_stub
        ldr     pc, [pc, #-4]
        .word   .Lasmlab_site\@ + 2 + 1
    .else
        b\condition .Lasmlab_passed\@           @ a CPU may trap although the condition fails
        b       .Lasmlab_back\@
.Lasmlab_passed\@:
        __asmlab_stub
.Lasmlab_back\@:
        .inst   0xe7f000f0                      @ udf: only a handler can return into an IT block
        __asmlab_jump .Lasmlab_back\@, (.Lasmlab_site\@ + 2 + 1)
    .endif
        __asmlab_jump .Lasmlab_site\@, .Lasmlab_stub\@
        .thumb
        .popsection
        .inst.n 0xde00                          @ udf
.endif
        .pushsection .asmlab.sites, ""
        .word   .Lasmlab_site\@, .Lasmlab_stub\@
        .popsection
.endm

.macro __asmlab_spelling mnemonic, condition
    .macro \mnemonic\condition immediate:vararg
        __asmlab_hook \condition, \immediate
    .endm
.endm

.irp condition, , eq, ne, cs, hs, cc, lo, mi, pl, vs, vc, hi, ls, ge, lt, gt, le
        __asmlab_spelling svc, \condition
        __asmlab_spelling swi, \condition
.endr
        __asmlab_spelling svc, al
