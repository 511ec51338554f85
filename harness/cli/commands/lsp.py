"""The `lsp` command."""

from argparse import Namespace

from harness.host.streams import take_standard_streams
from harness.lsp.server import serve


def lsp(_: Namespace) -> int:
    serve(*take_standard_streams())
    return 0
