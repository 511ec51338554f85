"""The stages from one source file to one object file."""
