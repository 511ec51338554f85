"""The kinds of a program's values, followed through its registers and memory.

`rule` says when a kind is misused, and `state` what each instruction does to the kinds, which
start from those in `declared`. `paths` follows them along the program's paths, with the addresses
that `pointers` knows. The memory check follows them along one run.
"""
