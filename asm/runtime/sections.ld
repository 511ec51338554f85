/* Adds the runtime to the linker's own layout. Its code follows a guard that
   catches a missing exit, and its data lies out of reach of an overrun. */
SECTIONS {
  .asmlab.guard : { KEEP(*(.asmlab.guard)) }
  .asmlab.text : { *(.asmlab.text) *(.asmlab.stubs) }
} INSERT AFTER .text;

SECTIONS {
  .asmlab.probe ALIGN(0x10000) + 0x100000 (NOLOAD) : { *(.asmlab.probe) }
} INSERT AFTER .bss;
