"""A comparison with MARS itself, on the same sources. It has no targets."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from zipfile import is_zipfile

from bench.groups.mars import COMPUTING, repeats_to_fill_the_time
from bench.timing import PROGRAMS, Ratio, invoke, median_times, run, seconds, speedup
from harness.diagnostics import refuse

_MARS_REPEATS = 5  # about three seconds, so that Java has compiled its hot code for most of them


def comparison(jar: Path) -> Callable[[Path], Iterator[Ratio]]:
    """One more group; or raise Refusal, before anything has been measured."""
    if not is_zipfile(jar):
        raise refuse("usage", f"--mars needs MARS's .jar file, and {jar} is not one")
    if not shutil.which("java"):
        raise refuse("missing-tool", "--mars needs java; install default-jre")
    return partial(_measure, jar)


def _measure(jar: Path, scratch: Path) -> Iterator[Ratio]:
    (scratch / ".java/.userPrefs").mkdir(parents=True)  # or Java says that it has made it

    def mars(name: str, repeats: int = 0) -> bytes:
        java = ["java", "-Djava.awt.headless=true", f"-Djava.util.prefs.userRoot={scratch}"]
        return run([*java, "-jar", jar, "nc", PROGRAMS / f"{name}.asm"], f"{repeats}\n")

    def asmlab(name: str, repeats: int = 0) -> bytes:
        return invoke("run", PROGRAMS / f"{name}.asm", stdin=f"{repeats}\n")

    for name in COMPUTING:  # this also fills the build cache
        assert asmlab(name, 1).split() == mars(name, 1).split()

    idle = "recursion"  # with no repeats
    our_start, mars_start = median_times(partial(asmlab, idle), partial(mars, idle), rounds=5)
    yield _against_mars("a short program", our_start, mars_start)

    for name in COMPUTING:
        repeats = repeats_to_fill_the_time(name)
        ours = seconds(partial(asmlab, name, repeats)) / repeats
        theirs = (seconds(partial(mars, name, _MARS_REPEATS)) - mars_start) / _MARS_REPEATS
        yield _against_mars(name, ours, theirs)

    asmlab("printing")
    ours, theirs = (seconds(partial(each, "printing")) for each in (asmlab, mars))
    yield _against_mars("printing", ours, theirs)


def _against_mars(title: str, ours: float, theirs: float) -> Ratio:
    detail = f"{ours:.3g} s, against {theirs:.3g} s"
    return speedup(f"{title}: our speed / MARS's", theirs / ours, detail, at_least=None)
