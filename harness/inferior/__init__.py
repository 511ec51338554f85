"""The program under control, on either backend."""
