"""The GNU text for a MARS program's data, instructions and links."""
