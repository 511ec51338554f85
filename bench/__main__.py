"""The command `invoke bench`. Its status is 1 if a target is missed."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from bench import mars_jar
from bench.groups import GROUPS
from bench.timing import Ratio
from harness.diagnostics import NEVER_STARTED, Refusal, refuse
from harness.text import listing


def main() -> int:
    parser = argparse.ArgumentParser(prog="invoke bench")
    parser.add_argument("groups", nargs="*", metavar="GROUP")
    parser.add_argument("--mars", type=Path, metavar="JAR")
    arguments = parser.parse_intermixed_args()
    for name in arguments.groups:
        if name not in GROUPS:
            raise refuse("usage", f"there is no group {name}; use {listing(GROUPS, 'or')}")
    groups = [GROUPS[name] for name in dict.fromkeys(arguments.groups or GROUPS)]
    if arguments.mars:
        groups.append(mars_jar.comparison(arguments.mars.absolute()))
    status = 0
    with tempfile.TemporaryDirectory(prefix="asmlab-") as scratch:
        os.environ["ASMLAB_CACHE"] = os.path.join(scratch, "cache")
        for measure in groups:
            for ratio in measure(Path(scratch)):
                print(_row(ratio), flush=True)
                if not ratio.holds:
                    status = 1
    return status


def _row(ratio: Ratio) -> str:
    target = verdict = ""
    if ratio.target is not None:
        target = f"{'<=' if ratio.at_most else '>='} {ratio.target:g}"
        verdict = "ok" if ratio.holds else "MISSED"
    return f"{ratio.title:<48}{ratio.value:8.2f}  {target:<8}{verdict:<7}{ratio.detail}"


try:
    sys.exit(main())
except Refusal as refusal:
    print(refusal, file=sys.stderr)
    sys.exit(NEVER_STARTED)
