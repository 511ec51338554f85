"""The host's services: processes, signals, workers, the terminal, the clock and guest memory.

Each module here is portable. It takes what is not from `forms.py`, which chooses among the folders:
`linux/`, `macos/` and `windows/`; `posix/`, for the first two; and `portable/`, for the last two.
Nothing else imports those but the native backend and the grading sandbox.
"""
