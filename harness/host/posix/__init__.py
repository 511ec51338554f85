"""The services that Linux and macOS have alike."""
