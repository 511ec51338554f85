"""The words beside which a debugger shows values while the program is stopped."""

from harness.lsp.cursor import Cursor
from harness.lsp.symbols import is_data
from harness.lsp.words import Word
from harness.source_map import AliasKind

MAX_LINES = 40  # above the stop


def valued_words(stop: Cursor, first: int, last: int) -> list[Word]:
    """Each register and variable at its last mention, from the top of the function to the stop.

    The debugger gives present values, which at an earlier mention could mislead.
    """
    latest: dict[str, Word] = {}
    for line in range(max(_top(stop), stop.place.line - MAX_LINES, 1), stop.place.line + 1):
        words = stop.source.words(line)
        if any(each.is_mnemonic and not each.text.startswith(".") for each in words):
            for word in reversed(words):
                if not word.is_mnemonic and (holder := _holder(word, stop)):
                    latest[holder] = word
    shown = (each for each in latest.values() if first <= each.place.line <= last)
    return sorted(shown, key=lambda each: (each.place, each.column))


def _top(stop: Cursor) -> int:
    """The first line of the function, if the build knows it."""
    build, place = stop.build, stop.built_place
    if build is None or place is None:
        return 1
    entries = filter(None, map(build.image.place, build.analysis.functions))
    above = (it.line for it in entries if it.file == place.file and it.line <= place.line)
    return stop.place.line - (place.line - max(above, default=1))


def _holder(word: Word, stop: Cursor) -> str | None:
    """The register or the label of data that a word stands for."""
    definition = next(iter(stop.names.definitions(word)), None)
    if definition is None:
        return stop.register(word.text)
    if definition.kind is None:
        return word.text if is_data(definition, stop) else None
    if stop.build is None:
        return word.text if definition.kind is AliasKind.REGISTER else None
    place = stop.build.as_built(word.place, stop.source.lines) or word.place
    return stop.register(stop.build.image.source_map.resolve(word.text, place))
