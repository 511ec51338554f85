"""A built executable, read back or patched."""
