"""The syntax that 32-bit ARM and AArch64 share. It is no architecture, as its _ says."""
