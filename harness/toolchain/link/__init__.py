"""The choice of a program's objects, and their link."""
