"""The protocol's stream of messages, which no malformed one can end or put out of step."""

import logging
import threading
from typing import BinaryIO

from lsprotocol import types
from pygls.protocol import JsonRPCProtocol

from harness.host.streams import chunks_of, framed, messages


class MessageWriter:
    """Several threads write to the client. If it has gone, the end of its input will say so."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._lock = stream, threading.Lock()

    def write(self, data: bytes) -> None:
        with self._lock:
            try:
                self._stream.write(data)
                self._stream.flush()
            except OSError:
                logging.debug("the client has gone")

    def close(self) -> None:
        """The stream is its owner's to close."""


def serve(protocol: JsonRPCProtocol, source: BinaryIO, sink: BinaryIO) -> None:
    """Hand each message to pygls. Its own loop ends at a bad length, and answers no error."""
    writer = MessageWriter(sink)
    protocol.set_writer(writer)
    not_json = _failure(None, types.ErrorCodes.ParseError, "this is not a JSON object")
    for fields in messages(chunks_of(source), lambda: writer.write(not_json)):
        try:
            protocol.handle_message(protocol.structure_message(fields))
        except Exception:  # noqa: BLE001 - pygls fails in many ways on fields of the wrong type
            if "method" in fields and isinstance(number := fields.get("id"), int | str):
                writer.write(_failure(number, types.ErrorCodes.InvalidParams, "malformed request"))
        _forget_finished(protocol)


def _forget_finished(protocol: JsonRPCProtocol) -> None:
    """pygls keeps a future for each edit, and would grow for as long as the user types."""
    futures = protocol._request_futures
    for number, future in futures.copy().items():
        if future.done():
            futures.pop(number, None)


def _failure(number: int | str | None, code: types.ErrorCodes, message: str) -> bytes:
    error = {"code": code.value, "message": message}
    return framed({"jsonrpc": JsonRPCProtocol.VERSION, "id": number, "error": error})
