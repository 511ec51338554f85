"""The user's project: its main file, its settings, its Makefile and its folders."""
