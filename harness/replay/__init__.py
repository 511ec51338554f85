"""A run that can be gone through again, forward and backward. `timeline.Timeline` is the way in.

timeline --> console, edits, record --> history/ --> kernel/ --> cpu/
"""

import importlib.util

from harness.diagnostics import refuse


def is_available() -> bool:
    return importlib.util.find_spec("unicorn") is not None


def require() -> None:
    if not is_available():
        tip = "under QEMU, `run` works without it; to add it, run `pip install unicorn`"
        raise refuse("missing-tool", "replaying a run needs the Python package unicorn", tip=tip)
