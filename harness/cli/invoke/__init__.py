"""The commands as Invoke tasks."""
