"""The trace and the profile of a replayed run, as data."""
