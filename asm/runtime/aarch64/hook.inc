// Assembled ahead of the user's source, so that the probe sees each system call.
//
// `svc` becomes one branch to a stub in the runtime's section, which keeps the
// user's addresses and lines. No register is free and the stack may be broken,
// so the stub turns x8 into the address of the call's entry in the table of
// routes, and loads x8 back from there: an entry is the call's own number,
// plus the marks below. The flags are never touched.

        .equ    .Lasmlab_watched_bit,   15      // stop, and let the host decide
        .equ    .Lasmlab_seeded_bit,    14      // answer from the seeded generator

.macro svc immediate:vararg
.ifb \immediate
        .error  "`svc` needs a number after it, as in `svc #0`"
.endif
.Lasmlab_site\@:
        b       .Lasmlab_stub\@
        .pushsection .asmlab.sites, ""
        .quad   .Lasmlab_site\@, .Lasmlab_stub\@
        .section .asmlab.stubs, "ax"
.Lasmlab_stub\@:
        ror     x8, x8, #9
        cbz     w8, .Lasmlab_route\@
        ror     x8, x8, #64 - 9                 // 512 or more: no such call
        b       .Lasmlab_call\@
.Lasmlab_route\@:
        lsr     x8, x8, #64 - 9 - 1             // twice the number
        movk    x8, #:abs_g1:__asmlab_routes    // the table starts on a 64 KiB line
        ldrh    w8, [x8]
        tbnz    w8, #.Lasmlab_seeded_bit, .Lasmlab_seeded\@
        tbz     w8, #.Lasmlab_watched_bit, .Lasmlab_call\@
        brk     #0                              // the host resumes at the svc or after it
.Lasmlab_call\@:
        .inst   0xd4000001                      // svc #0
        b       .Lasmlab_site\@ + 4
.Lasmlab_seeded\@:
        adr     x8, . + 8
        b       __asmlab_getrandom
        mov     x8, #278
        b       .Lasmlab_site\@ + 4
        .popsection
.endm
