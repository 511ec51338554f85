"""The GDB front end: a remote stub for a replay, or GDB on a real process."""
