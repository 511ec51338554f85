"""The native backend: a real Linux process, on the CPU or under QEMU, with the probe in it."""
