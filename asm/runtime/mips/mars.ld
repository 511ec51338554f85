/* MARS's memory map. The runtime lies at the far end of the text segment. */
PHDRS {
  abi 0x70000003; /* PT_MIPS_ABIFLAGS: it asks for doubles in pairs of registers */
  text PT_LOAD FLAGS(5);
  runtime PT_LOAD FLAGS(5);
  state PT_LOAD FLAGS(6);
  data PT_LOAD FLAGS(6);
}
SECTIONS {
  .text 0x00400000 : { *(.text) } :text
  .asmlab.guard : { *(.asmlab.guard) } :text
  .asmlab.text 0x0e000000 : { *(.asmlab.text) *(.asmlab.stubs) } :runtime
  .MIPS.abiflags : { *(.MIPS.abiflags) } :runtime :abi
  .asmlab.probe 0x0f000000 (NOLOAD) : { *(.asmlab.probe) } :state
  .asmlab.state : { *(.asmlab.state) . = ALIGN(0x10000); } :state
  .data 0x10000000 : { *(.data) } :data
  .bss : { *(.bss) . = ABSOLUTE(0x10400000); } :data
  /DISCARD/ : { *(.reginfo) *(.pdr) }
}
__asmlab_page = ABSOLUTE(__asmlab_slots) >> 16;
