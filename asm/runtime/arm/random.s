@ The seeded generator. A 64-bit number is a pair of registers, low half first.

low     .req    r2
high    .req    r3

@ Load r4 and r5 with a 64-bit constant.
.macro constant value
        ldr     r4, =(\value) & 0xffffffff
        ldr     r5, =(\value) >> 32 & 0xffffffff
.endm

@ number ^= number >> DISTANCE
.macro mix distance
        eor     low, low, low, lsr #\distance
        eor     low, low, high, lsl #32 - \distance
        eor     high, high, high, lsr #\distance
.endm

@ number *= FACTOR
.macro multiply factor
        constant \factor
        mul     r5, low, r5
        mla     r5, high, r4, r5
        umull   low, high, r4, low
        add     high, high, r5
.endm

        .section .asmlab.text, "ax"

@ __asmlab_getrandom: getrandom from SplitMix64. Each output gives eight bytes,
@ low byte first, and a call drops what it leaves over.
@   in   r0  buffer
@        r1  size
@        r2  flags
@        r7  the saved registers, and r12 the way back, as for __asmlab_before
@   out  r0  size or an error, and every other register as it was
__asmlab_getrandom:
        cmp     r2, #GRND_CONFLICT
        mvnhs   r1, #EINVAL - 1
        str     r1, [saved, #SAVED_R0]
        bhs     .Lfilled
        address r6, __asmlab_seed
.Lnext_word:
        cmp     r1, #0
        beq     .Lfilled
        ldm     r6, {low, high}
        constant SPLITMIX_STEP
        adds    low, low, r4
        adc     high, high, r5
        stm     r6, {low, high}
        mix     30
        multiply SPLITMIX_FIRST
        mix     27
        multiply SPLITMIX_SECOND
        mix     31
        mov     r4, #8
.Lnext_byte:
        strb    low, [r0], #1
        lsr     low, low, #8
        orr     low, low, high, lsl #24
        lsr     high, high, #8
        subs    r1, r1, #1
        subsne  r4, r4, #1
        bne     .Lnext_byte
        b       .Lnext_word
.Lfilled:
        add     back, back, #TO_DONE
        b       .Lleave
        .ltorg
