/* Adds the runtime to the linker's own layout. Its code follows a guard that
   catches a missing exit, and its data lies out of reach of an overrun. */
SECTIONS {
  .asmlab.guard : { KEEP(*(.asmlab.guard)) }
  .asmlab.text : {
    *(.asmlab.text) *(.asmlab.stubs)
    PROVIDE(__asmlab_jumps = .); *(.asmlab.jumps) PROVIDE(__asmlab_jumps_end = .);
  }
} INSERT AFTER .text;

SECTIONS {
  /* With no .bss, the rest of the last page of .data would show the probe's tables. */
  .asmlab.zeros (NOLOAD) : { . += SIZEOF(.data) > 0 ? 1 : 0; }
  .asmlab.probe ALIGN(0x10000) + 0x100000 (NOLOAD) : { *(.asmlab.probe) }
} INSERT AFTER .bss;
