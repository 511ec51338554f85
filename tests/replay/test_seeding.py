"""`--again` repeats a game however it seeds itself, and never an older one."""

import functools
import resource

import pytest

from harness.replay.timeline import Timeline
from harness.run.inputs import Inputs
from harness.run.journal import store
from harness.run.setup import Setup
from harness.toolchain import builder
from tests.support import EXIT, PROGRAMS, START, asmlab


def printed(timeline):
    timeline.run()
    assert timeline.ending.status == 0
    return b"".join(each.text for each in timeline.console.pieces()).decode()


@pytest.mark.parametrize("name", ["counter.s", "process-number.s"])
def test_a_game_that_seeds_itself_is_repeated_on_both_backends(name):
    path = PROGRAMS / "calls" / name
    setup = Setup(builder.build(path), cpu="cortex-a72")  # QEMU's, even on a Pi
    first, again = asmlab("run", path, "--cpu", setup.cpu), asmlab("run", path, "--again")
    assert (again.stdout, again.stderr) == (first.stdout, "")
    journal = store.load(setup.executable)
    assert printed(Timeline(setup, Inputs.repeating(journal))) == first.stdout
    assert printed(Timeline(setup, Inputs(args=("other",), earlier=journal))) == first.stdout
    assert printed(Timeline(setup, Inputs())) != first.stdout


def test_a_signal_to_the_repeated_process_number_reaches_the_program(tmp_path):
    source = tmp_path / "alive.s"  # signal 0 only asks whether the process exists
    source.write_text(f"{START}mov x8, #172\nsvc #0\nmov x1, #0\nmov x8, #129\nsvc #0\n{EXIT}")
    assert [asmlab("run", source, *words).returncode for words in ([], ["--again"])] == [0, 0]


def test_a_run_that_cannot_be_stored_leaves_no_older_one_to_repeat(tmp_path):
    source = tmp_path / "idle.s"
    source.write_text(f"{START}mov x0, #0\n{EXIT}")
    no_room = functools.partial(resource.setrlimit, resource.RLIMIT_FSIZE, (0, 0))
    assert asmlab("run", source).returncode == 0
    assert asmlab("run", source, preexec_fn=no_room).returncode == 0
    assert "[no-journal]" in asmlab("run", source, "--again").stderr
