"""The language server: an editor's face on the build, the source map and `check`."""
