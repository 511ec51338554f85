"""Running an executable, natively or under QEMU, with the probe inside it."""
