"""The evidence in a source for its dialect, and for the machine that it needs."""
