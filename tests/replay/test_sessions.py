"""What a test does to a program is replayed too."""

import pytest

from harness.inferior.runner import Runner
from harness.replay.timeline import Stop, Timeline
from harness.run.inputs import Inputs
from harness.run.script import Script
from harness.run.setup import Setup
from harness.toolchain import builder

ADD = {
    "add.s": ".data\ntotal: .word 0\n.text\n.global add\nadd: adr x2, total\nldr w1, [x2]\n"
    "ldrb w0, [x0]\nadd w0, w0, w1\nstr w0, [x2]\nret\n",
    "add.asm": ".data\ntotal: .word 0\n.text\nadd_to: lw $t1, total\nlbu $v0, ($a0)\n"
    "add $v0, $v0, $t1\nsw $v0, total\njr $ra\n",
}


@pytest.mark.parametrize(("name", "function"), [("add.s", "add"), ("add.asm", "add_to")])
def test_calls_and_writes_are_replayed_as_the_run_grows(asm, write, name, function):
    machine = asm.load(write(name, ADD[name]))
    machine.write("total", b"\x64")
    machine.call(function, b"\x01")
    timeline = Timeline.of(machine._inferior.recording())
    for total in range(101, 120, 2):
        assert timeline.run() is Stop.WAITING
        assert timeline.read(timeline.image.labels["total"], 1)[0] == total
        machine.call(function, b"\x02")
        timeline.record.extend(machine._inferior.journal())


def test_scripted_numbers_and_patched_memory_are_replayed_after_a_restart(write):
    source = (
        ".data\nbase: .word 0\n.text\nmain: li $a1, 50\nli $v0, 42\nsyscall\nlw $t0, base\n"
        "add $a0, $a0, $t0\nli $v0, 17\nsyscall\n"
    )
    runner = Runner(Setup(builder.build(write("draw.asm", source))))
    for number in (7, 9):
        outcome = runner.run(Inputs(Script([number]), settings=((0x10010000, b"\x64"),)), 10)
        timeline = Timeline.of(outcome.recording())
        timeline.run()
        assert timeline.ending.status == outcome.status == 100 + number
    runner.close()
