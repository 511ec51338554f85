"""The server of the page, with one WebSocket for each tab that has it open."""

import asyncio
import contextlib
import ipaddress
import json
import secrets
import socket
from collections.abc import Callable
from pathlib import Path

from aiohttp import WSMsgType, web
from aiohttp.typedefs import Handler

from harness.diagnostics import refuse
from harness.host import signals
from harness.view.loop import CommandLoop
from harness.view.wire import Json

LOOPBACK = "127.0.0.1"
MAX_MESSAGE = 1 << 20  # bytes from the page
_PAGE = Path(__file__).with_name("page")
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_SHUTDOWN_TIMEOUT = 0.2  # seconds that open connections get, at the end
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def listen(host: str, port: int) -> socket.socket:
    """Port 0 is any that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (")[0].lower()
        tip = "choose another --port or --host, or leave them out"
        raise refuse("usage", f"cannot listen on {host} port {port}: {reason}", tip=tip) from None


class Server:
    def __init__(self, engine: CommandLoop, listener: socket.socket, host: str) -> None:
        self._engine, self._listener = engine, listener
        self._secret = secrets.token_urlsafe(16)
        self._files = {each.name: each for each in _PAGE.iterdir() if each.suffix in _TYPES}
        self._names = {"localhost", host.lower()}
        bound, port = listener.getsockname()[:2]
        shown = LOOPBACK if ipaddress.ip_address(bound).is_unspecified else host
        self.address = f"http://{f'[{shown}]' if ':' in shown else shown}:{port}/{self._secret}/"

    async def serve(self, on_ready: Callable[[], None]) -> int:
        """Until a signal comes, whose number this gives."""
        app = web.Application(middlewares=[self._guard])
        app.router.add_get("/{secret}/socket", self._socket)
        app.router.add_get("/{secret}/{name:[^/]*}", self._file)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=_SHUTDOWN_TIMEOUT)
        received: list[int] = []
        work = asyncio.create_task(self._engine.work())

        def stop(number: int) -> None:
            received.append(number)
            work.cancel()

        signals.stop_loop_with(asyncio.get_running_loop(), stop)
        await runner.setup()
        try:
            await web.SockSite(runner, self._listener).start()
            on_ready()
            with contextlib.suppress(asyncio.CancelledError):
                await work
        finally:
            await runner.cleanup()
        return received[0]

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Any port will do, since a tunnel or a container may change it."""
        origin = request.headers.get("Origin")
        if not self._is_ours(request) or origin not in (None, f"http://{request.host}"):
            raise web.HTTPForbidden(text="This request did not come from asmlab's own page.")
        secret = request.path.split("/")[1] if "/" in request.path else ""
        if not secrets.compare_digest(secret.encode(errors="replace"), self._secret.encode()):
            raise web.HTTPForbidden(text="Open the whole address that asmlab printed.")
        if request.path == f"/{secret}":
            raise web.HTTPFound(f"/{secret}/")
        return await handler(request)

    def _is_ours(self, request: web.Request) -> bool:
        """Another site can point its own name at this machine, but it cannot be a number."""
        try:
            name = request.url.host or ""
            return name in self._names or bool(ipaddress.ip_address(name))
        except ValueError:
            return False

    async def _file(self, request: web.Request) -> web.StreamResponse:
        self._engine.put_off_chores()
        if path := self._files.get(request.match_info["name"] or "index.html"):
            return web.Response(
                body=path.read_bytes(), content_type=_TYPES[path.suffix], headers=_HEADERS
            )
        raise web.HTTPNotFound

    async def _socket(self, request: web.Request) -> web.StreamResponse:
        connection = web.WebSocketResponse(max_msg_size=MAX_MESSAGE, compress=False)
        await connection.prepare(request)
        sender = asyncio.create_task(self._send(connection))
        try:
            async for message in connection:
                if message.type is WSMsgType.TEXT:
                    with contextlib.suppress(ValueError, RecursionError):
                        self._engine.submit(json.loads(message.data))
        finally:
            sender.cancel()
            self._engine.submit({"do": "release", "key": None})
        return connection

    async def _send(self, connection: web.WebSocketResponse) -> None:
        """A tab that falls behind gets only the latest of each message. A new one, no notice."""
        sent: dict[str, Json | None] = {"notice": self._engine.latest.get("notice")}
        with contextlib.suppress(ConnectionError):
            while True:
                changed = self._engine.changed
                for kind, message in list(self._engine.latest.items()):
                    if sent.get(kind) is not message:
                        sent[kind] = message
                        await connection.send_json(message)
                await changed.wait()
