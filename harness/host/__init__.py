"""The host's services: processes, signals, workers, the terminal, the clock and guest memory.

Each module here is portable. It takes what is not from its counterpart in `linux/`, which nothing
else imports but the native backend and the grading sandbox.
"""
