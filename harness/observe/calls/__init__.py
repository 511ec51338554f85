"""The tree of a run's calls, with their arguments and results, for `trace`, the page and GDB."""
