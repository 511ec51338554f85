"""The code for GDB's own Python, which has the standard library and none of our packages."""
