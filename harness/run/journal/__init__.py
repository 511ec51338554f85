"""The journal of a run: its contents, its encoding and its place in the cache."""
