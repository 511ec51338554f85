"""The debug session, on which GDB (`gdb/`) and the page (`harness/view/`) are thin faces."""
