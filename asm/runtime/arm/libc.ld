/* Keeps the user's code apart from the C library's, with the guard just after it. */
SECTIONS {
  .rodata.user : { *user.o(.rodata .rodata.*) }
  .text.user : { *user.o(.text .text.*) }
  .asmlab.guard : { KEEP(*(.asmlab.guard)) }
  .asmlab.text : {
    *(.asmlab.text) *(.asmlab.stubs)
    __asmlab_jumps = .; *(.asmlab.jumps) __asmlab_jumps_end = .;
  }
} INSERT AFTER .gcc_except_table;

SECTIONS {
  .asmlab.probe ALIGN(0x10000) + 0x100000 (NOLOAD) : { *(.asmlab.probe) }
} INSERT AFTER .bss;
