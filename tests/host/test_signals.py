"""The signals that asmlab itself receives."""

import signal
import sys

import pytest

from harness.host import signals


class Interrupted:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)


def test_an_interrupt_that_lands_in_a_finalizer_is_not_lost(monkeypatch):
    monkeypatch.setattr(sys, "unraisablehook", sys.unraisablehook)
    signals.keep_interrupts()
    went_on = []

    def work():
        Interrupted()
        went_on.append(True)

    with pytest.raises(KeyboardInterrupt):
        work()
    assert not went_on
