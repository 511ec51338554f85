"""An editor, as far as a server can tell: it starts `asmlab lsp` and speaks the protocol."""

import itertools
import json
import queue
import subprocess
import threading
from pathlib import Path

from tests.support import ASMLAB, WAIT_LIMIT


class Editor:
    def __init__(self, folder, encoding="utf-16", **options):
        self.process = subprocess.Popen(
            [*ASMLAB, "lsp", "--stdio"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder,
            **options,
        )
        self.texts, self.versions, self.published = {}, {}, []
        self._numbers, self._messages = itertools.count(1), queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()
        capabilities = {
            "general": {"positionEncodings": [encoding]},
            "workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}},
        }
        self.capabilities = self.ask("initialize", capabilities=capabilities)["capabilities"]
        self.tell("initialized")
        request = self.receive()
        self.watchers = request["params"]["registrations"][0]["registerOptions"]["watchers"]
        self.send(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": None}).encode())

    def _listen(self):
        with self.process.stdout as stream:
            while header := stream.readline():
                while stream.readline().strip():
                    pass
                self._messages.put(json.loads(stream.read(int(header.split(b":")[1]))))
        self._messages.put(None)

    def receive(self):
        message = self._messages.get(timeout=WAIT_LIMIT)
        assert message is not None, "the server has ended"
        if message.get("method") == "textDocument/publishDiagnostics":
            self.published.append(message["params"])
        return message

    def send_bytes(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, body):
        self.send_bytes(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def tell(self, method, **params):
        self.send(json.dumps({"jsonrpc": "2.0", "method": method, "params": params}).encode())

    def reply_to(self, method, **params):
        number = next(self._numbers)
        message = {"jsonrpc": "2.0", "id": number, "method": method, "params": params or None}
        self.send(json.dumps(message).encode())
        while (reply := self.receive()).get("id") != number:
            pass
        return reply

    def ask(self, method, **params):
        reply = self.reply_to(method, **params)
        assert "error" not in reply, reply
        return reply["result"]

    def type(self, path, text=None):
        """Open a file, or change its text."""
        text = self.texts[path] = Path(path).read_text() if text is None else text
        is_open, self.versions[path] = path in self.versions, next(self._numbers)
        document = {"uri": uri(path), "version": self.versions[path]}
        if is_open:
            changes = [{"text": text}]
            self.tell("textDocument/didChange", textDocument=document, contentChanges=changes)
        else:
            document |= {"languageId": "asmlab", "text": text}
            self.tell("textDocument/didOpen", textDocument=document)

    def marks(self, path, text=None):
        """Type, and wait for that text's diagnostics."""
        self.type(path, text)
        return self.next_marks(path)

    def next_marks(self, path):
        while True:
            params = self.receive().get("params", {})
            if (params.get("uri"), params.get("version")) == (uri(path), self.versions.get(path)):
                return params["diagnostics"]

    def at(self, path, before, word=""):
        """The parameters for the position just after `before`, where `word` follows it."""
        text = self.texts[path]
        *above, line = text[: text.index(before + word) + len(before)].split("\n")
        position = {"line": len(above), "character": len(line.encode("utf-16-le")) // 2}
        return {"textDocument": {"uri": uri(path)}, "position": position}

    def close_all(self):
        for path in self.versions:
            self.tell("textDocument/didClose", textDocument={"uri": uri(path)})
        self.texts, self.versions, self.published = {}, {}, []

    def quit(self):
        with self.process.stdin:
            self.ask("shutdown")
            self.tell("exit")
        return self.process.wait(WAIT_LIMIT)


def uri(path):
    return path if isinstance(path, str) else path.as_uri()


def edited(text, edits):
    """For edits that each lie within a line."""
    lines = [line.encode("utf-16-le") for line in text.split("\n")]
    for edit in sorted(edits, key=lambda each: -each["range"]["start"]["character"]):
        start, end = edit["range"]["start"], edit["range"]["end"]
        line, new = lines[start["line"]], edit["newText"].encode("utf-16-le")
        lines[start["line"]] = line[: 2 * start["character"]] + new + line[2 * end["character"] :]
    return "\n".join(line.decode("utf-16-le") for line in lines)
