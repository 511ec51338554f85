"""The services that macOS has in a way of its own."""
