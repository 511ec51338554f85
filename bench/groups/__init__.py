"""The groups of targets. Each is a module, whose `measure` gets a scratch folder."""

from bench.groups import (
    arm,
    check,
    editor,
    fixture,
    grade,
    mars,
    memory,
    replay,
    start,
    view,
    wheels,
)

GROUPS = {
    module.__name__.rpartition(".")[2]: module.measure
    for module in (start, mars, arm, check, fixture, grade, replay, memory, view, editor, wheels)
}
