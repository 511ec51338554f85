"""The user's names as the editor lists them: in the outline, and among the completions."""

import re
from collections.abc import Iterator

from lsprotocol import types
from lsprotocol.types import CompletionItemKind, SymbolKind

from harness.arch.syntax import DATA_DIRECTIVE
from harness.lsp.cursor import Cursor
from harness.lsp.locations import Locations
from harness.lsp.names import NameDefinition
from harness.source_map import AliasKind
from harness.systems import manual_for

_KINDS = {
    AliasKind.REGISTER: SymbolKind.Variable,
    AliasKind.CONSTANT: SymbolKind.Constant,
    AliasKind.SUBSTITUTION: SymbolKind.Constant,
    AliasKind.MACRO: SymbolKind.Method,
}
_LINES_TO_DATA = 4  # from a label to what follows it
_DATA = re.compile(rf"(?i)(?:\s*[\w.$]+\s*:)*\s*(?:{DATA_DIRECTIVE}|\.(?:asciiz|l?comm|extern)\b)")


def outline(cursor: Cursor, locations: Locations) -> list[types.SymbolInformation]:
    """The list is flat, since a label of code need not lie within one function."""
    path, lines = cursor.place.file, cursor.source.lines
    return [
        types.SymbolInformation(
            name=each.word.text,
            kind=_kind(each, cursor),
            location=types.Location(locations.uri(path), locations.of_word(each.word, lines)),
        )
        for each in cursor.names.defined_in(path)
    ]


def completions(cursor: Cursor, locations: Locations) -> list[types.CompletionItem]:
    """Each replaces the start of the word, since editors do not take `$` or `.` as part of one."""
    source, place, column = cursor.source, cursor.place, cursor.column
    if source.is_compiled or source.is_prose_at(place.line, column):
        return []
    before = "".join(source.code[place.line - 1 : place.line])[:column]
    words = [each for each in source.words(place.line) if each.column < column]
    start = words.pop().column if words and words[-1].end >= column else column
    opening = before.rfind(";") + 1
    is_operand = any(each.is_mnemonic and each.column >= opening for each in words)
    span = locations.span(place, start, column, source.lines)
    choices = _operands(cursor) if is_operand else _mnemonics(cursor)
    items = {item.label: item for item in reversed(list(choices))}
    for item in items.values():
        item.text_edit = types.TextEdit(span, item.label)
    return list(reversed(items.values()))


def _mnemonics(cursor: Cursor) -> Iterator[types.CompletionItem]:
    manual = manual_for(cursor.target, cursor.dialect)
    for each in cursor.names.visible(cursor.place):
        if each.kind in (AliasKind.MACRO, AliasKind.SUBSTITUTION):
            yield _name(each, cursor)
    for mnemonic in manual.instructions:
        summary = types.MarkupContent(types.MarkupKind.Markdown, manual.summary(mnemonic))
        yield types.CompletionItem(mnemonic, kind=CompletionItemKind.Keyword, documentation=summary)
    for directive, sentence in manual.directives.items():
        summary = types.MarkupContent(types.MarkupKind.Markdown, sentence)
        yield types.CompletionItem(
            directive, kind=CompletionItemKind.Keyword, documentation=summary
        )


def _operands(cursor: Cursor) -> Iterator[types.CompletionItem]:
    for each in cursor.names.visible(cursor.place):
        if each.kind is not AliasKind.MACRO:
            yield _name(each, cursor)
    for register, role in manual_for(cursor.target, cursor.dialect).registers.items():
        summary = types.MarkupContent(types.MarkupKind.Markdown, role)
        yield types.CompletionItem(register, kind=CompletionItemKind.Value, documentation=summary)


def _name(definition: NameDefinition, cursor: Cursor) -> types.CompletionItem:
    path, line = definition.word.place
    return types.CompletionItem(
        definition.word.text,
        kind=CompletionItemKind[_kind(definition, cursor).name],
        detail=" ".join(cursor.source_of(path).code[line - 1].split()),
    )


def _kind(definition: NameDefinition, cursor: Cursor) -> SymbolKind:
    if definition.kind:
        return _KINDS[definition.kind]
    return SymbolKind.Variable if is_data(definition, cursor) else SymbolKind.Function


def is_data(label: NameDefinition, cursor: Cursor) -> bool:
    path, line = label.word.place
    declared = cursor.build.image.source_map.labels.get(label.word.text) if cursor.build else None
    if declared:
        return not declared[0].is_code and declared[0].size != 0
    code = cursor.source_of(path).code[line - 1 : line + _LINES_TO_DATA]
    return bool(_DATA.match("\n".join(code)))
