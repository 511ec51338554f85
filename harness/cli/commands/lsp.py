"""The `lsp` command."""

import contextlib
import sys
from argparse import Namespace

from harness.lsp.server import serve


def lsp(_: Namespace) -> int:
    protocol = sys.stdout.buffer
    with contextlib.redirect_stdout(sys.stderr):  # a stray print would corrupt a message
        serve(sys.stdin.buffer, protocol)
    return 0
