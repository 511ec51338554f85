"""The references to a name in every program that shares it, and renames that change no program."""

import re
from collections.abc import Callable, Mapping

from harness.diagnostics import Refusal, refuse, shorten
from harness.lsp.cursor import Cursor
from harness.lsp.names import Names
from harness.lsp.programs import Survey
from harness.lsp.review import build_program
from harness.lsp.words import Word
from harness.source_map import AliasKind
from harness.toolchain.elf.image import Image


def references(cursor: Cursor) -> list[Word]:
    return _widest_names(cursor).references(cursor.word) if cursor.word else []


def renamable(cursor: Cursor) -> Word:
    if not (cursor.word and cursor.definitions):
        raise _refusal("only your own labels, constants, aliases and macros can be renamed")
    if cursor.word.text in cursor.target.entry_labels:
        raise _refusal(f"the program starts at `{cursor.word.text}`, so that name must stay")
    return cursor.word


def rename(
    cursor: Cursor, name: str, survey_with: Callable[[Mapping[str, str]], Survey]
) -> list[Word]:
    """The words to replace with `name`, or a Refusal. `survey_with` lays edits over the files."""
    word, names = renamable(cursor), _widest_names(cursor)
    if name == word.text:
        return []
    if not re.fullmatch(r"(?a)[A-Za-z_.][\w.$]*", name):
        raise _refusal("a name is one word of letters, digits and _, with no digit first")
    if cursor.register(name) or name.lower() in cursor.target.manual.registers:
        raise _refusal(f"`{name}` is a register; choose another name")
    words = names.references(word)
    for each in words:
        if taken := names.definitions(each._replace(text=name)):
            raise _refusal(f"`{name}` is defined at {taken[0].word.place}; choose another name")
    if cursor.definitions[0].kind in (AliasKind.MACRO, AliasKind.SUBSTITUTION):
        if any(names.is_mentioned(name, each.place.file) for each in words):
            raise _refusal(f"`{name}` already means something here; choose another name")
    _require_same_program(cursor, survey_with(_edited(words, name, names)), name)
    return words


def _refusal(message: str) -> Refusal:
    return refuse("usage", message)


def _widest_names(cursor: Cursor) -> Names:
    homes = dict.fromkeys(each.word.place.file for each in cursor.definitions)
    users = [each for path in homes for each in cursor.survey.users(path)]
    return cursor.names_of([*cursor.names.files, *users])


def _edited(words: list[Word], name: str, names: Names) -> dict[str, str]:
    files: dict[str, list[str]] = {}
    for word in sorted(words, key=lambda each: -each.column):
        path, number = word.place
        lines = files.setdefault(path, list(names.source(path).lines))
        lines[number - 1] = lines[number - 1][: word.column] + name + lines[number - 1][word.end :]
    return {path: "\n".join(lines) for path, lines in files.items()}


def _require_same_program(cursor: Cursor, renamed: Survey, name: str) -> None:
    """A macro can paste a name together from parts, which only a build shows."""
    try:
        before = _layout(cursor.main, cursor.survey)
    except Refusal:
        return
    try:
        is_same = _layout(cursor.main, renamed) == before
    except Refusal as refusal:
        cause = refusal.diagnostics[0].message
        raise _refusal(f"with `{name}`, {shorten(cursor.main)} would not build: {cause}") from None
    if not is_same:
        raise _refusal(f"`{name}` would change what {shorten(cursor.main)} does")


def _layout(main: str, survey: Survey) -> tuple[str, list[int]]:
    """Its entry, and the size of its code. Data may move, since a linker orders some by name."""
    image = Image(build_program(main, survey))
    return image.executable.entry, [len(it.content) for it in image.sections if it.executable]
