/* Assembled ahead of a source whose `.text` line is missing, so that its code follows its constants.
 *
 * Such code runs, since the linker puts .rodata in the executable segment. But the assembler gives
 * it no line numbers unless the section is marked as code.
 */
        .section .rodata, "ax"
        .text
