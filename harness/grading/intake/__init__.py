"""The intake of submissions: downloads, layouts and unpacking."""
