"""The toolchain, from a source's name to a Linux executable. `builder.build` is the way in."""
