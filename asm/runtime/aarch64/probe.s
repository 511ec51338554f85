// The probe: the harness's agent inside an AArch64 program.
//
// Every stop is a signal, so the kernel saves the registers. The handler sends
// that frame down the channel and then makes whatever system calls the host
// orders. Those are enough for everything: write() reads memory, read() writes
// memory or the frame, and rt_sigreturn() resumes. harness/run/native/probe.py is the
// other end.

        .include "../protocol.inc"

        .equ    SYS_READ,               63
        .equ    SYS_WRITE,              64
        .equ    SYS_EXIT_GROUP,         94
        .equ    SYS_SIGALTSTACK,        132
        .equ    SYS_RT_SIGACTION,       134
        .equ    SYS_PRCTL,              167
        .equ    SA_FLAGS,               0x18000004      // RESTART, ONSTACK, SIGINFO
        .equ    FRAME_SIZE,             1120            // up to the last vector register
        .equ    ORDER_SIZE,             ORDER_WORDS * 8

// A call of the runtime's own. It is listed, so that a replay does not look for it in a journal.
.macro system number
        mov     x8, #\number
.Lown\@:
        svc     #0
        .pushsection .asmlab.own, ""
        .quad   .Lown\@
        .popsection
.endm

.macro address register, symbol
        adrp    \register, \symbol
        add     \register, \register, :lo12:\symbol
.endm

// Code that runs past the end of the user's text stops here.
        .section .asmlab.guard, "ax"
        udf     #0

        .section .asmlab.text, "ax"

// __asmlab_probe: take the settings, catch the signals, and start the program
// with the registers as the kernel left them.
        .global __asmlab_probe
__asmlab_probe:
        mov     x0, #PR_SET_PDEATHSIG           // never outlive the harness
        mov     x1, #SIGKILL
        system  SYS_PRCTL
        mov     x0, #CHANNEL
        address x1, __asmlab_routes
        mov     x2, #SETTINGS_SIZE
        system  SYS_READ
        cmp     x0, x2
        b.ne    .Lorphaned
        adrp    x0, __asmlab_flags
        ldr     w0, [x0, :lo12:__asmlab_flags]
        tst     w0, #RECORDING
        b.eq    .Lsettled
        bl      .Lstart_recording
.Lsettled:
        adr     x0, .Lhandler_stack
        mov     x1, #0
        system  SYS_SIGALTSTACK
        adr     x4, .Lsignals
.Lcatch:
        ldrb    w0, [x4], #1
        cbz     w0, .Lcaught
        adr     x1, .Laction
        mov     x2, #0
        mov     x3, #8                          // bytes in a signal set
        system  SYS_RT_SIGACTION
        b       .Lcatch
.Lcaught:
        .irp    register, x1, x3, x4, x5, x8, x10, x11, x13, x14, x15, x30
        mov     \register, #0
        .endr
        msr     nzcv, xzr
        b       __asmlab_boot

// __asmlab_ready: the last step before the user's first instruction.
        .global __asmlab_ready
__asmlab_ready:
        adrp    x16, __asmlab_flags
        ldr     w16, [x16, :lo12:__asmlab_flags]
        and     w16, w16, #PAUSE
        cbz     w16, .Lgo
        mov     x16, #0
__asmlab_paused:
        brk     #0
.Lgo:
        b       __asmlab_entry

// A function that the host calls returns here.
        .global __asmlab_returned
__asmlab_returned:
        brk     #0

// The signal handler. It leaves sp alone, as rt_sigreturn needs.
//   in   x1  the frame: siginfo, then ucontext
.Lreport:
        str     x1, [x1, #FRAME_ADDRESS]
        mov     x0, #CHANNEL
        mov     x2, #FRAME_SIZE
        system  SYS_WRITE
        address x19, .Lorder
.Lserve:
        mov     x0, #CHANNEL
        mov     x1, x19
        mov     x2, #ORDER_SIZE
        system  SYS_READ
        cmp     x0, #ORDER_SIZE
        b.ne    .Lorphaned
        ldp     x20, x8, [x19]                  // the tag and the call's number
        ldp     x0, x1, [x19, #16]
        ldp     x2, x3, [x19, #32]
        ldp     x4, x5, [x19, #48]
        svc     #0
        cbz     x20, .Lserve
        str     x0, [x19, #8]                   // a tagged order is answered
        mov     x0, #CHANNEL
        mov     x1, x19
        mov     x2, #16
        system  SYS_WRITE
        b       .Lserve
.Lorphaned:
        mov     x0, #NEVER_STARTED
        system  SYS_EXIT_GROUP

// __asmlab_getrandom: getrandom from SplitMix64. Each output gives eight bytes,
// low byte first, and a call drops what it leaves over.
//   in   x0  buffer
//        x1  size
//        w2  flags
//        x8  where to return
//   out  x0  size or an error, and every other register as it was
        .global __asmlab_getrandom
__asmlab_getrandom:
        eor     x8, x8, x1, lsl #32             // both fit 32 bits, which frees x1
        address x1, __asmlab_saved
        stp     x2, x3, [x1]
        stp     x4, x8, [x1, #16]
        mov     w2, w2
        sub     x2, x2, #GRND_CONFLICT
        tbz     x2, #63, .Linvalid
        lsr     x1, x8, #32
.Lnext_word:
        cbz     x1, .Lfilled
        address x4, __asmlab_seed
        ldr     x2, [x4]
        ldr     x3, =SPLITMIX_STEP
        add     x2, x2, x3
        str     x2, [x4]
        eor     x2, x2, x2, lsr #30
        ldr     x3, =SPLITMIX_FIRST
        mul     x2, x2, x3
        eor     x2, x2, x2, lsr #27
        ldr     x3, =SPLITMIX_SECOND
        mul     x2, x2, x3
        eor     x2, x2, x2, lsr #31
        mov     x3, #8
.Lnext_byte:
        strb    w2, [x0], #1
        lsr     x2, x2, #8
        sub     x1, x1, #1
        sub     x3, x3, #1
        cbz     x3, .Lnext_word
        cbnz    x1, .Lnext_byte
.Lfilled:
        lsr     x0, x8, #32
        b       .Lanswer
.Linvalid:
        mov     x0, #-EINVAL
.Lanswer:
        address x1, __asmlab_saved
        ldp     x2, x3, [x1]
        ldr     x4, [x1, #16]
        ldp     w8, w1, [x1, #24]
        br      x8
        .ltorg

        .balign 8
.Lhandler_stack:
        .quad   .Lstack, 0, HANDLER_STACK_SIZE
.Laction:
        .quad   .Lreport, SA_FLAGS, 0, -1       // every signal waits while we report
.Lsignals:                                      // INT QUIT ILL TRAP ABRT BUS FPE SEGV XCPU XFSZ SYS
        .byte   2, 3, 4, 5, 6, 7, 8, 11, 24, 25, 31, 0
        .balign 4

        .section .asmlab.probe, "aw", %nobits
        .balign 65536
        settings
.Lorder:        .skip   ORDER_SIZE
__asmlab_saved: .skip   32
                .balign 16
.Lstack:        .skip   HANDLER_STACK_SIZE

        .include "recorder.s"
