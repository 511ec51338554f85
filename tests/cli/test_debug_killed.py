"""GDB does not outlive `debug`."""

import subprocess

import pytest

from tests.support import ASMLAB, EXIT, START, processes_with


@pytest.mark.parametrize("options", [[], ["--live"]])
def test_gdb_ends_when_debug_is_killed(tmp_path, monkeypatch, options):
    monkeypatch.setenv("TMPDIR", str(tmp_path))  # so that GDB's command line names this folder
    (source := tmp_path / "idle.s").write_text(START + EXIT)
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*ASMLAB, "debug", source, *options], **streams) as debug:
        debug.stdin.write(b"print 4000 + 242\n")
        debug.stdin.flush()
        assert any(b"4242" in line for line in debug.stdout)
        debug.kill()
        assert processes_with(str(tmp_path)) == []
