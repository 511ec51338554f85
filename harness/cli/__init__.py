"""The command line: thin commands, and everything that is printed."""
