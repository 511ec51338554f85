"""The source map: the records that a build keeps for it, and their readers."""
