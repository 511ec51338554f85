/* Keeps the user's code beside the data and past the bulk of the C library,
   since `adr` and `ldr label` reach only 1 MiB. */
SECTIONS {
  .rodata.user : { *user.o(.rodata .rodata.*) }
  .text.user : { *user.o(.text .text.*) }
  .asmlab.guard : { KEEP(*(.asmlab.guard)) }
  .asmlab.text : { *(.asmlab.text) *(.asmlab.stubs) }
} INSERT AFTER .gcc_except_table;

SECTIONS {
  .asmlab.probe ALIGN(0x10000) + 0x100000 (NOLOAD) : { *(.asmlab.probe) }
} INSERT AFTER .bss;
