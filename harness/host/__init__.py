"""The host's services: processes, workers, the terminal, the clock and guest memory."""
