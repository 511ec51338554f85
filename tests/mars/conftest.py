import pytest

from tests.mars.support import SLOW_MACHINE, lines


@pytest.fixture
def run(asm, write):
    """Run a source as main.asm."""

    def run(source, **options):
        return asm.run(write("main.asm", lines(source)), timeout=SLOW_MACHINE, **options)

    return run


@pytest.fixture
def output(run):
    """What a source prints, given that it ends well."""

    def output(source, **options):
        result = run(source, **options)
        assert (result.status, result.stderr) == (0, "")
        return result.stdout

    return output
