@ The probe: the harness's agent inside a 32-bit ARM program.
@
@ Every stop is a signal, so the kernel saves the registers. The handler sends
@ that frame down the channel and then makes whatever system calls the host
@ orders. Those are enough for everything: write() reads memory, read() writes
@ memory or the frame, and rt_sigreturn() resumes. harness/run/native/probe.py is the
@ other end.

        .syntax unified
        .include "../protocol.inc"

        .equ    SYS_READ,               3
        .equ    SYS_WRITE,              4
        .equ    SYS_PRCTL,              172
        .equ    SYS_RT_SIGRETURN,       173
        .equ    SYS_RT_SIGACTION,       174
        .equ    SYS_SIGALTSTACK,        186
        .equ    SYS_EXIT_GROUP,         248
        .equ    SA_FLAGS,               0x18000004      @ RESTART, ONSTACK, SIGINFO
        .equ    SIGILL,                 4
        .equ    ORDER_SIZE,             ORDER_WORDS * 4

        .equ    FRAME_PC,               220
        .equ    FRAME_CPSR,             224
        .equ    FRAME_SIZE,             632             @ up to FPSCR
        .equ    THUMB_BIT,              5

@ A call of the runtime's own. It is listed, so that a replay does not look for it in a journal.
.macro system number
        mov     r7, #\number
.Lown\@:
        svc     #0
        .pushsection .asmlab.own, ""
        .word   .Lown\@
        .popsection
.endm

.macro address register, symbol
        movw    \register, #:lower16:\symbol
        movt    \register, #:upper16:\symbol
.endm

@ The instruction that Linux keeps for breakpoints: it raises SIGTRAP.
.macro trap
        udf     #16
.endm

@ Code that runs past the end of the user's text stops here, in either state.
        .section .asmlab.guard, "ax"
        .inst   0xe7fddefe

        .section .asmlab.text, "ax"
        .balign 4

@ __asmlab_probe: take the settings, catch the signals, and start the program
@ with zeros in its registers, as the kernel does.
        .global __asmlab_probe
__asmlab_probe:
        mov     r0, #PR_SET_PDEATHSIG           @ never outlive the harness
        mov     r1, #SIGKILL
        system  SYS_PRCTL
        mov     r0, #CHANNEL
        address r1, __asmlab_routes
        movw    r2, #SETTINGS_SIZE
        system  SYS_READ
        cmp     r0, r2
        bne     .Lorphaned
        bl      .Lmark_ends
        address r0, __asmlab_flags
        ldr     r0, [r0]
        tst     r0, #RECORDING
        blne    .Lstart_recording
        adr     r0, .Lhandler_stack
        mov     r1, #0
        system  SYS_SIGALTSTACK
        adr     r4, .Lsignals
.Lcatch:
        ldrb    r0, [r4], #1
        cmp     r0, #0
        beq     .Lcaught
        adr     r1, .Laction
        mov     r2, #0
        mov     r3, #8                          @ bytes in a signal set
        system  SYS_RT_SIGACTION
        b       .Lcatch
.Lcaught:
        .irp    register, r1, r2, r3, r4, r5, r6, r7, r8, r9, r10, r11, lr
        mov     \register, #0
        .endr
        ldr     pc, =__asmlab_boot

@ __asmlab_ready: the last step before the user's first instruction.
        .global __asmlab_ready
__asmlab_ready:
        address ip, __asmlab_flags
        ldr     ip, [ip]
        tst     ip, #PAUSE
        mov     ip, #0
        bne     .Lpause
        msr     APSR_nzcvq, ip
        b       .Lgo
.Lpause:
        msr     APSR_nzcvq, ip
__asmlab_paused:
        trap
.Lgo:
        ldr     pc, =__asmlab_entry

@ A function that the host calls returns here.
        .global __asmlab_returned
__asmlab_returned:
        trap

@ The signal handler. It leaves sp alone, as rt_sigreturn needs.
@   in   r0  the signal
@        r1  the frame: siginfo, then ucontext
.Lhandler:
        cmp     r0, #SIGILL
        bne     .Lreport
        ldr     r0, [r1, #FRAME_PC]
        address r2, __asmlab_jumps
        address r3, __asmlab_jumps_end
.Lnext_jump:
        cmp     r2, r3
        beq     .Lreport
        ldm     r2!, {r4, r5}                   @ a trap of hook.inc, and its destination
        cmp     r4, r0
        bne     .Lnext_jump

@ Jump between Thumb code and its stub. An IT block must not govern the stub, so
@ its state is put aside, moved on by one instruction, until the jump back.
        ldr     r2, [r1, #FRAME_CPSR]
        address r3, .Lit_state
        tst     r5, #1
        ldrne   r0, [r3]
        bne     .Ljump
        ubfx    r0, r2, #25, #2                 @ CPSR has its eight bits in two places
        ubfx    r4, r2, #10, #6
        orr     r0, r0, r4, lsl #2
        ands    r4, r0, #7                      @ zero at the end of a block
        lslne   r4, r0, #1
        bfine   r0, r4, #0, #5
        moveq   r0, #0
        str     r0, [r3]
        mov     r0, #0
.Ljump:
        bfi     r2, r0, #25, #2
        lsr     r0, r0, #2
        bfi     r2, r0, #10, #6
        bfi     r2, r5, #THUMB_BIT, #1
        str     r2, [r1, #FRAME_CPSR]
        bic     r5, r5, #1
        str     r5, [r1, #FRAME_PC]
        system  SYS_RT_SIGRETURN

.Lreport:
        str     r1, [r1, #FRAME_ADDRESS]
        mov     r0, #CHANNEL
        mov     r2, #FRAME_SIZE
        system  SYS_WRITE
        address r8, .Lorder
.Lserve:
        mov     r0, #CHANNEL
        mov     r1, r8
        mov     r2, #ORDER_SIZE
        system  SYS_READ
        cmp     r0, #ORDER_SIZE
        bne     .Lorphaned
        ldm     r1!, {r6, r7}                   @ the tag and the call's number
        ldm     r1, {r0-r5}
        svc     #0
        cmp     r6, #0
        beq     .Lserve
        str     r0, [r8, #4]                    @ a tagged order is answered
        mov     r0, #CHANNEL
        mov     r1, r8
        mov     r2, #8
        system  SYS_WRITE
        b       .Lserve
.Lorphaned:
        mov     r0, #NEVER_STARTED
        system  SYS_EXIT_GROUP
        .ltorg

.Lhandler_stack:
        .word   .Lstack, 0, HANDLER_STACK_SIZE
.Laction:
        .word   .Lhandler, SA_FLAGS, 0, -1, -1  @ every signal waits while we report
.Lsignals:                                      @ INT QUIT ILL TRAP ABRT BUS FPE SEGV XCPU XFSZ SYS
        .byte   2, 3, 4, 5, 6, 7, 8, 11, 24, 25, 31, 0
        .balign 4

        .section .asmlab.probe, "aw", %nobits
        .balign 65536
        settings
.Lorder:        .skip   ORDER_SIZE
.Lit_state:     .skip   4
                .balign 16
.Lstack:        .skip   HANDLER_STACK_SIZE

        .include "recorder.s"
        .include "random.s"
