"""The pytest plugin and its `asm` fixture. docs/testing.md describes what is public."""
