"""The stack of a replay, as frames."""

from harness.present.frames import Frames
from harness.replay.timeline import Timeline, Triggers
from harness.run.inputs import Inputs, Stdin
from harness.run.setup import Setup
from harness.toolchain import builder
from tests.support import EXIT, START

SOURCE = f"""{START}mov x19, 77
mov w0, 2
bl down
{EXIT}down: stp x29, x30, [sp, -32]!
str x19, [sp, 16]
str w0, [sp, 28]
cbz w0, bottom
sub w0, w0, 1
bl down
bottom: ldr x19, [sp, 16]
ldp x29, x30, [sp], 32
ret
"""


def test_each_frame_of_a_recursion_has_its_own_saves_and_locals(write):
    timeline = Timeline(
        Setup(builder.build(write("down.s", SOURCE).resolve())), Inputs(stdin=Stdin.PIPE)
    )
    timeline.run(triggers=Triggers([timeline.image.labels["bottom"]]))
    frames = Frames(timeline).now()
    shapes = [(each.function, each.place.line, len(each.extent)) for each in frames]
    assert shapes == [("down", 15, 32), ("down", 14, 32), ("down", 14, 32), ("_start", 6, 0)]
    for depth, frame in enumerate(frames[:3]):
        held = {
            it: int.from_bytes(timeline.read(frame.top + it.offset, it.size), "little")
            for it in Frames(timeline).members(frame)
        }
        saved = {name: held[it] for name, it in frame.saves.items()}
        assert saved == {"x29": 0, "x30": frame.return_address, "x19": 77}
        assert list(held.values())[-1] == depth
