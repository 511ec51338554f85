"""The server: a handler for each request that it answers, and its life."""

import contextlib
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from harness import __version__
from harness.diagnostics import Diagnostic, Place, Refusal
from harness.lsp import hover, inline, renaming, symbols, wire
from harness.lsp.cursor import Cursor
from harness.lsp.desk import Desk, OpenFile
from harness.lsp.fixes import quick_fix
from harness.lsp.locations import Locations
from harness.lsp.marks import Marks
from harness.lsp.programs import SUFFIXES
from harness.lsp.words import Word
from harness.toolchain import bundle, cache
from harness.toolchain.make import makefile
from harness.toolchain.project.program import SETTINGS_FILE

Handler = TypeVar("Handler", bound=Callable[..., object])

_HANDLERS: list[tuple[str, object, bool, Callable[..., object]]] = []


class AssemblyServer(LanguageServer):
    def __init__(self, scratch: Path) -> None:
        # Whole texts are asked for, since pygls takes a form feed for the end of a line.
        super().__init__("asmlab", __version__, types.TextDocumentSyncKind.Full)
        self.locations, self.desk = Locations(scratch), Desk(scratch, self._publish)
        self._has_announced = False
        for method, options, in_thread, handler in _HANDLERS:
            self.feature(method, options)(self.thread()(handler) if in_thread else handler)

    def cursor(
        self, document: types.TextDocumentIdentifier, position: types.Position | None = None
    ) -> Cursor | None:
        if (path := self.locations.path(document.uri)) is None:
            return None
        position = position or types.Position(0, 0)
        column = self.locations.column(position, self.desk.survey().store.lines(path))
        return self.desk.cursor(Place(path, position.line + 1), column)

    def location(self, word: Word, cursor: Cursor) -> types.Location:
        path, locations = word.place.file, self.locations
        return types.Location(
            locations.uri(path), locations.of_word(word, cursor.source_of(path).lines)
        )

    def report_server_error(self, error: Exception, source: object) -> None:
        """Log it. pygls would interrupt the user with a dialog."""
        print(f"asmlab: {error}", file=sys.stderr)

    def announce_first_use(self, _tool: str) -> None:
        """Once, however many tools the first build has to compile."""
        if not self._has_announced:
            self._has_announced = True
            text = "asmlab is preparing its tools for this computer, so the first marks are slow."
            self.window_show_message(types.ShowMessageParams(types.MessageType.Info, text))

    def _publish(self, path: str, found: list[Diagnostic]) -> None:
        marks, file = Marks(self.locations, self.desk.survey().store), self.desk.files.get(path)
        self.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(
                self.locations.uri(path),
                [marks.of(each, path) for each in found],
                version=file.version if file else None,
            )
        )


def serve(source: BinaryIO, sink: BinaryIO) -> None:
    """Until the input ends. The client's `exit` raises SystemExit."""
    with cache.private() as scratch:
        server = AssemblyServer(scratch)
        bundle.first_use_listeners.add(server.announce_first_use)
        with server.desk, server.thread_pool:
            wire.serve(server.protocol, source, sink)


def _on(
    method: str, options: object = None, *, in_thread: bool = False
) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        _HANDLERS.append((method, options, in_thread, handler))
        return handler

    return register


@_on(types.INITIALIZE)
def _initialize(server: AssemblyServer, _: types.InitializeParams) -> None:
    server.locations.codec = server.workspace.position_codec


@_on(types.INITIALIZED)
def _watch_the_disk(server: AssemblyServer, _: types.InitializedParams) -> None:
    workspace = server.client_capabilities.workspace
    watching = workspace.did_change_watched_files if workspace else None
    if watching and watching.dynamic_registration:
        patterns = (*(f"*{each}" for each in SUFFIXES), SETTINGS_FILE, *makefile.NAMES)
        watchers = [{"globPattern": f"**/{each}"} for each in patterns]
        method = types.WORKSPACE_DID_CHANGE_WATCHED_FILES
        registration = types.Registration("sources", method, {"watchers": watchers})
        server.client_register_capability(types.RegistrationParams([registration]))


@_on(types.TEXT_DOCUMENT_DID_OPEN)
@_on(types.TEXT_DOCUMENT_DID_CHANGE)
def _changed(
    server: AssemblyServer,
    params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams,
) -> None:
    document = server.workspace.get_text_document(params.text_document.uri)
    if path := server.locations.path(params.text_document.uri):
        text = re.sub("[\ud800-\udfff]", "\ufffd", re.sub(r"\r\n?", "\n", document.source))
        server.desk.put(path, OpenFile(text, params.text_document.version))


@_on(types.TEXT_DOCUMENT_DID_CLOSE)
def _closed(server: AssemblyServer, params: types.DidCloseTextDocumentParams) -> None:
    if path := server.locations.path(params.text_document.uri):
        server.desk.close(path)


@_on(types.TEXT_DOCUMENT_DID_SAVE)
@_on(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _disk_changed(server: AssemblyServer, _: object) -> None:
    server.desk.review_all()


@_on(types.TEXT_DOCUMENT_HOVER)
def _hover(server: AssemblyServer, params: types.HoverParams) -> types.Hover | None:
    cursor = server.cursor(params.text_document, params.position)
    if not (cursor and cursor.word and (text := hover.describe(cursor))):
        return None
    span = server.location(cursor.word, cursor).range
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text), span)


@_on(types.TEXT_DOCUMENT_DEFINITION)
def _definition(server: AssemblyServer, params: types.DefinitionParams) -> list[types.Location]:
    cursor = server.cursor(params.text_document, params.position)
    if not (cursor and cursor.word):
        return []
    named = (each.word for each in cursor.definitions)
    word = next(named, None) or cursor.source.numbered_label(cursor.word)
    return [server.location(word, cursor)] if word else []


@_on(types.TEXT_DOCUMENT_REFERENCES)
def _references(server: AssemblyServer, params: types.ReferenceParams) -> list[types.Location]:
    if (cursor := server.cursor(params.text_document, params.position)) is None:
        return []
    left_out = () if params.context.include_declaration else [it.word for it in cursor.definitions]
    words = (each for each in renaming.references(cursor) if each not in left_out)
    return [server.location(each, cursor) for each in words]


@_on(types.TEXT_DOCUMENT_PREPARE_RENAME)
def _prepare_rename(
    server: AssemblyServer, params: types.PrepareRenameParams
) -> types.Range | None:
    cursor = server.cursor(params.text_document, params.position)
    with _refusal_as_error():
        return server.location(renaming.renamable(cursor), cursor).range if cursor else None


@_on(types.TEXT_DOCUMENT_RENAME, in_thread=True)  # it builds
def _rename(server: AssemblyServer, params: types.RenameParams) -> types.WorkspaceEdit | None:
    if (cursor := server.cursor(params.text_document, params.position)) is None:
        return None
    changes: dict[str, list[types.TextEdit]] = {}
    with server.desk.building, _refusal_as_error():
        words = renaming.rename(cursor, params.new_name, server.desk.survey)
    for found in (server.location(word, cursor) for word in words):
        changes.setdefault(found.uri, []).append(types.TextEdit(found.range, params.new_name))
    return types.WorkspaceEdit(changes)


@contextlib.contextmanager
def _refusal_as_error() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        message = refusal.diagnostics[0].message
        raise JsonRpcException(message, types.LSPErrorCodes.RequestFailed.value) from None


@_on(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _outline(
    server: AssemblyServer, params: types.DocumentSymbolParams
) -> list[types.SymbolInformation]:
    cursor = server.cursor(params.text_document)
    return symbols.outline(cursor, server.locations) if cursor else []


@_on(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=["$", "."]))
def _completion(server: AssemblyServer, params: types.CompletionParams) -> types.CompletionList:
    cursor = server.cursor(params.text_document, params.position)
    return types.CompletionList(
        False, symbols.completions(cursor, server.locations) if cursor else []
    )


@_on(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
def _quick_fixes(server: AssemblyServer, params: types.CodeActionParams) -> list[types.CodeAction]:
    if (cursor := server.cursor(params.text_document)) is None:
        return []
    path, marks = cursor.place.file, Marks(server.locations, cursor.survey.store)
    lines = range(params.range.start.line + 1, params.range.end.line + 2)
    actions = []
    for each in server.desk.diagnostics(path):
        if each.place and each.place.line in lines:
            if found := quick_fix(each, cursor, server.locations):
                title, edit = found
                kind, fixed = types.CodeActionKind.QuickFix, [marks.of(each, path)]
                actions.append(types.CodeAction(title, kind, fixed, is_preferred=True, edit=edit))
    return actions


@_on(types.TEXT_DOCUMENT_INLINE_VALUE)
def _inline_values(
    server: AssemblyServer, params: types.InlineValueParams
) -> list[types.InlineValueEvaluatableExpression]:
    if (stop := server.cursor(params.text_document, params.context.stopped_location.start)) is None:
        return []
    words = inline.valued_words(stop, params.range.start.line + 1, params.range.end.line + 1)
    return [
        types.InlineValueEvaluatableExpression(server.location(each, stop).range, each.text)
        for each in words
    ]
