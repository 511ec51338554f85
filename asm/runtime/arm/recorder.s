@ The recorder: it keeps the answers of system calls in the journal.
@
@ A record is begun before the call, while the arguments are there, and counts
@ only once the journal's end has moved past it. The stub has saved r0 to r12;
@ fp, sp and lr stay as they are, so that a report can still find the callers.
@ Recording stops before a thread or a handler can exist: none of this is reentrant.

        .equ    SYS_CLOSE,      6
        .equ    SYS_MMAP2,      192
        .equ    FAR_AWAY,       0x68000000      @ from all that a program maps or overruns
        .equ    LAST_ERROR,     4095
        .equ    TCGETS,         0x5401
        .equ    TIOCGWINSZ,     0x5413
        .equ    FIONREAD,       0x541b
        .equ    WATCHED,        0x8000
        .equ    FROM_SEED,      0x4000

        .equ    RECORD_RESULT,  16              @ after the number and three arguments
        .equ    RECORD_SIZE,    20
        .equ    RECORD_DATA,    24

        .equ    SAVED_R0,       0
        .equ    SAVED_R7,       7 * 4
        .equ    SAVED_PC,       13 * 4
        .equ    SAVED_FLAGS,    14 * 4

@ Distances in a stub of hook.inc, from the trap before a call that is not recorded.
        .equ    TO_CALL,        4
        .equ    TO_DONE,        8
        .equ    TO_RECORDED,    12

scratch .req    r3
source  .req    r4
size    .req    r5
shape   .req    r6
saved   .req    r7
route   .req    r8
journal .req    r9
record  .req    r10
back    .req    r12

.macro save_flags
        mrs     scratch, APSR
        str     scratch, [saved, #SAVED_FLAGS]
.endm

.macro find_record
        address journal, .Ljournal
        ldr     journal, [journal]
        ldr     record, [journal, #JOURNAL_END]
        add     record, journal, record
.endm

.macro find_shape number
        usat    shape, #9, \number
        add     shape, journal, shape, lsl #2
        add     shape, shape, #JOURNAL_SHAPES
.endm

@ Copy `size` bytes from `source` to `record`, and make the next whole word the journal's end.
.macro append
.Lcopy\@:
        subs    size, size, #1
        ldrbhs  scratch, [source], #1
        strbhs  scratch, [record], #1
        bhi     .Lcopy\@
        sub     record, record, journal
        add     record, record, #3
        bic     record, record, #3
        str     record, [journal, #JOURNAL_END]
.endm

.macro unmark_routes
        address source, __asmlab_routes
        mov     size, #ROUTES
.Lunmark\@:
        ldrh    scratch, [source]
        bic     scratch, scratch, #RECORDED | SUPPLIED
        strh    scratch, [source], #2
        subs    size, size, #1
        bne     .Lunmark\@
.endm

@ A number beyond the table takes the route at one of its ends. Those two always
@ have a mark, so that they come to __asmlab_before, which gives the number back.
.macro mark_ends
        address source, __asmlab_routes
        .rept   2
        ldrh    scratch, [source]
        bic     scratch, scratch, #WATCHED
        orr     scratch, scratch, #SUPPLIED
        strh    scratch, [source]
        add     source, source, #2 * ROUTES
        sub     source, source, #2
        .endr
.endm

        .section .asmlab.text, "ax"

@ start_recording: map the journal, and copy the initial stack into it.
.Lstart_recording:
        mov     r0, #FAR_AWAY
        mov     r1, #JOURNAL_SIZE
        mov     r2, #READ_AND_WRITE
        mov     r3, #MAP_SHARED
        mov     r4, #JOURNAL
        mov     r5, #0
        system  SYS_MMAP2
        mov     journal, r0
        mov     r0, #JOURNAL
        system  SYS_CLOSE
        cmn     journal, #LAST_ERROR + 1
        bls     .Lmapped
        unmark_routes
.Lmark_ends:
        mark_ends
        bx      lr
.Lmapped:
        address scratch, .Ljournal
        str     journal, [scratch]
        mov     source, sp
        ldr     r0, [source]                    @ argc
        add     r0, source, r0, lsl #2
        add     r0, r0, #8                      @ the environment
.Lskip_variable:
        ldr     r1, [r0], #4
        cmp     r1, #0
        bne     .Lskip_variable
        mov     size, r0
        mov     scratch, #AT_IGNORE
.Lnext_entry:                                   @ of the auxiliary vector
        ldm     r0!, {r1, r2}
        cmp     r1, #AT_EXECFN
        moveq   size, r2
        cmp     r1, #AT_SYSINFO_EHDR            @ without the vDSO, the time comes by system call
        streq   scratch, [r0, #-8]
        cmp     r1, #0
        bne     .Lnext_entry
.Lskip_name:                                    @ the executable's name lies above all else
        ldrb    r1, [size], #1
        cmp     r1, #0
        bne     .Lskip_name
        sub     size, size, source
        str     size, [journal, #JOURNAL_STACK_SIZE]
        str     source, [journal, #JOURNAL_STACK_POINTER]
        add     record, journal, #JOURNAL_STACK
        append
        bx      lr

@ __asmlab_before: take a call whose route has marks, and begin its record.
@   in   r7   the saved registers, whose address has the call's number in bits 7 to 15
@        r12  the stub's trap; it returns there or at one of the distances above
        .global __asmlab_before, __asmlab_before_library
__asmlab_before:
        mov     source, #0                      @ the marks to ignore
        b       .Lfind_route
__asmlab_before_library:
        mov     source, #WATCHED | FROM_SEED
.Lfind_route:
        save_flags
        ubfx    size, saved, #7, #9
        address route, __asmlab_routes
        add     route, route, size, lsl #1
        ldrh    route, [route]
        bic     route, route, source
        movw    scratch, #ROUTES - 1
        cmp     size, scratch
        cmpne   size, #0
        mrceq   p15, 0, size, c13, c0, 2        @ an end of the table: see mark_ends
        biceq   route, route, #SUPPLIED
        str     size, [saved, #SAVED_R7]
        tst     route, #FROM_SEED
        bne     __asmlab_getrandom
        tst     route, #RECORDED
        beq     .Lunrecorded

        find_record
        find_shape size
        str     size, [record]
        stmib   record, {r0-r2}
        ldrb    scratch, [shape, #SHAPE_KIND]
        cmp     scratch, #LAST
        beq     .Llast
        cmp     scratch, #OUTPUT
        bne     .Lrecorded
        cmp     r0, #1
        cmpne   r0, #2
        beq     .Lunrecorded
.Lrecorded:
        add     back, back, #TO_RECORDED
        tst     route, #SUPPLIED
        orrne   route, route, #WATCHED
.Lunrecorded:
        tst     route, #WATCHED
        addeq   back, back, #TO_CALL
.Lleave:
        str     back, [saved, #SAVED_PC]
        ldr     scratch, [saved, #SAVED_FLAGS]
        msr     APSR_nzcvq, scratch
        ldm     saved, {r0-r12, pc}
.Llast:
        mov     size, #0
        str     size, [record, #RECORD_RESULT]
        str     size, [record, #RECORD_SIZE]
        add     record, record, #RECORD_DATA
        append
.Lstop:
        mov     scratch, #1
        str     scratch, [journal, #JOURNAL_STOPPED]
        unmark_routes
        mark_ends
        b       .Lunrecorded

@ __asmlab_after: finish the record with the result and the data.
@   in   r0   the result
@        r7   the saved registers
@        r12  where to return
        .global __asmlab_after
__asmlab_after:
        save_flags
        find_record
        ldr     scratch, [record]
        str     scratch, [saved, #SAVED_R7]
        find_shape scratch
        str     r0, [record, #RECORD_RESULT]
        ldrb    scratch, [shape, #SHAPE_BUFFER]
        cmp     scratch, #0                     @ the result has replaced only the first argument
        ldreq   source, [record, #4]
        ldrne   source, [saved, scratch, lsl #2]
        mov     size, #0
        cmp     source, #0
        beq     .Lmeasured
        ldrb    r2, [shape, #SHAPE_KIND]
        cmp     r2, #PATH
        beq     .Lpath
        cmn     r0, #LAST_ERROR + 1
        bhi     .Lmeasured
        cmp     r2, #COUNTED
        moveq   size, r0
        ldrhne  size, [shape, #SHAPE_SIZE]
        cmp     r2, #CONTROL
        bne     .Lmeasured
        sub     r1, r1, #TCGETS & ~0xff         @ other requests may pass no pointer at all
        cmp     r1, #TCGETS & 0xff
        movne   size, #0
        cmp     r1, #TIOCGWINSZ & 0xff
        moveq   size, #WINDOW_SIZE_SIZE
        cmp     r1, #FIONREAD & 0xff
        moveq   size, #4
        b       .Lmeasured
.Lpath:
        cmn     r0, #EFAULT                     @ after these two, it may not be readable
        cmnne   r0, #EINVAL
        beq     .Lmeasured
.Lnext_character:
        ldrb    scratch, [source, size]
        cmp     scratch, #0
        addne   size, size, #1
        cmpne   size, #PATH_MAX
        bne     .Lnext_character
.Lmeasured:
        str     size, [record, #RECORD_SIZE]
        add     record, record, #RECORD_DATA
        sub     scratch, record, journal
        add     scratch, scratch, size
        ldr     r2, =JOURNAL_LIMIT
        cmp     scratch, r2
        movhi   route, #WATCHED                 @ which leaves the way back as it is
        bhi     .Lstop
        append
        b       .Lleave
        .ltorg
__asmlab_recorder_end:

        .section .asmlab.probe, "aw", %nobits
        .global __asmlab_saved
                .balign 4
.Ljournal:      .skip   4
                .balign 65536
__asmlab_saved: .skip   ROUTES * 128
