"""The emulated kernel: system calls, files, the heap and devices."""
