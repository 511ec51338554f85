"""The numbers of errors are the program's, whatever the host's are."""

import pytest

from tests.support import EXIT, START, asmlab

OPEN = {
    "aarch64": f"mov x0, #-100\nldr x1, =name\nmov x2, #0\nmov x8, #56\nsvc #0\nneg x0, x0\n{EXIT}",
    "mipsel": "la $a0, name\nli $a1, 0\nli $v0, 4005\nsyscall\n"
    "move $a0, $v0\nli $v0, 4001\nsyscall\n",
}


@pytest.mark.parametrize(("target", "too_long"), [("aarch64", 36), ("mipsel", 78)])
def test_an_error_of_the_disk_has_the_same_number_in_a_replay(write, target, too_long):
    source = write("open.s", f'{START}{OPEN[target]}.data\nname: .asciz "{"n" * 300}"\n')
    statuses = [asmlab(it, source, "--target", target).returncode for it in ("run", "trace")]
    assert statuses == [too_long, too_long]
