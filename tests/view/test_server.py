"""The server, as a client without a browser meets it."""

import asyncio
import contextlib
import http.client
import json
import os
import socket
from urllib.parse import urlsplit

import aiohttp
import pytest

from harness.inferior.timelines import open_timeline
from harness.run.inputs import Inputs, Stdin
from harness.run.setup import Setup
from harness.toolchain import builder
from harness.view.loop import CommandLoop
from tests.support import WAIT_LIMIT, asmlab, processes_with
from tests.view.support import PROGRAMS, Server

HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}
REFUSED = (403, 404)


@pytest.fixture(scope="module")
def server():
    server = Server(PROGRAMS / "sum.asm")
    yield server
    assert "Traceback" not in server.interrupt()[1]


def get(server, path, **headers):
    """The path goes as it is written, with SECRET replaced."""
    address = urlsplit(server.address)
    connection = http.client.HTTPConnection(address.hostname, address.port, timeout=WAIT_LIMIT)
    with contextlib.closing(connection):
        connection.request("GET", path.replace("SECRET", address.path.strip("/")), headers=headers)
        return connection.getresponse()


def origin_of(server):
    return f"http://{urlsplit(server.address).netloc}"


def state_after(server, *messages, until):
    """Send messages, and give the first state that meets a condition."""

    async def talk():
        async with (
            aiohttp.ClientSession() as session,
            session.ws_connect(f"{server.address}socket", origin=origin_of(server)) as channel,
        ):
            for message in messages:
                if isinstance(message, bytes):
                    await channel.send_bytes(message)
                else:
                    await channel.send_str(
                        json.dumps(message) if type(message) is dict else message
                    )
            while True:
                reply = await channel.receive_json(timeout=WAIT_LIMIT)
                if reply["type"] == "state" and until(reply):
                    return reply

    return asyncio.run(talk())


def test_the_page_is_on_loopback_and_may_load_only_its_own_files(server):
    assert urlsplit(server.address).hostname == "127.0.0.1"
    page = get(server, "/SECRET/")
    assert (page.status, page.headers.get_content_type()) == (200, "text/html")
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    "path",
    [
        "/",
        "/index.html",
        "/socket",
        "/SECRETx/",
        "/%C3%A9/",
        "/SECRET/sum.asm",
        "/SECRET/../__init__.py",
        "/SECRET/..%2f__init__.py",
        "/SECRET/%2e%2e",
        "/SECRET/%00",
        f"/SECRET/{PROGRAMS / 'sum.s'}",
    ],
    ids=lambda path: path.replace(str(PROGRAMS), ""),
)
def test_nothing_else_is_served(server, path):
    assert get(server, path).status in REFUSED


@pytest.mark.parametrize(
    ("host", "is_served"),
    [
        ("localhost:9000", True),  # the near end of an SSH tunnel
        ("rebound.example", False),
        ("127.0.0.1.example", False),
        ("[", False),
    ],
)
def test_a_name_that_another_site_could_own_is_refused(server, host, is_served):
    assert get(server, "/SECRET/", Host=host).status == (200 if is_served else 403)


def test_the_socket_needs_the_secret_and_the_origin_of_the_page(server):
    def status(path, origin):
        return get(server, path, Origin=origin, **HANDSHAKE).status

    assert status("/SECRET/socket", origin_of(server)) == 101
    assert status("/wrong/socket", origin_of(server)) in REFUSED
    for origin in ("http://other.example", "http://127.0.0.1:1", "null"):
        assert status("/SECRET/socket", origin) == 403


def test_each_start_has_a_new_secret(server, serve):
    first, second = (urlsplit(it.address).path for it in (server, serve(PROGRAMS / "sum.asm")))
    assert first != second
    assert len(first) > 16


def test_malformed_messages_change_nothing(serve):
    server = serve(PROGRAMS / "sum.asm")
    start = state_after(server, until=lambda state: True)
    commands = [
        {},
        {"do": "close"},
        {"do": ["step"]},
        {"do": "go"},
        {"do": "go", "moment": "soon"},
        {"do": "go", "moment": float("nan")},
        {"do": "breakpoint", "file": str(PROGRAMS / "sum.s"), "line": 11},
        {"do": "breakpoint", "file": None, "line": {}},
        {"do": "origin", "register": "nonesuch"},
        {"do": "origin", "address": "-0x1", "size": 10**30},
        {"do": "printer", "offset": -1, "index": 10**9},
        {"do": "input", "text": 5},
        {"do": "set", "address": "0x0", "size": 4, "value": "1"},
        {"do": "set", "area": "nonesuch", "index": -1, "value": ""},
        {"do": "show", "area": start["data"][0]["id"], "type": "nonesuch"},
        {"do": "show", "area": start["data"][0]["id"], "columns": -1},
        {"do": "show", "level": 10**30},
        {"do": "show", "findCall": "nonesuch"},
        {"do": "follow", "address": "0x0", "size": 4},
        {"do": "follow", "register": "$zero"},
    ]
    after = state_after(
        server,
        *("", "{", "[]", "null", b"\xff", {"do": "pause", "serial": "x"}),
        *({**each, "serial": 1} for each in commands),
        {"do": "pause", "serial": 2},
        until=lambda state: state["serial"] == 2,
    )
    for field in ("moment", "place", "breakpoints", "registers", "data"):
        assert after[field] == start[field]


def test_ctrl_c_during_an_endless_loop_leaves_nothing_behind(sample, serve):
    sample.insert_before("store", "spin: b spin")
    before = sample.path.read_bytes(), sample.path.stat().st_mtime_ns
    server = serve(sample.path)
    state_after(server, {"do": "run", "serial": 1}, until=lambda it: it["status"] == "running")
    output, errors = server.interrupt()
    assert (server.process.returncode, output, "Traceback" in errors) == (130, "", False)
    assert processes_with(str(sample.path.parent)) == []
    assert os.listdir(sample.path.parent) == [sample.path.name]
    assert (sample.path.read_bytes(), sample.path.stat().st_mtime_ns) == before


def test_ctrl_c_is_not_lost_when_it_comes_with_a_command():
    def load(*_):
        return open_timeline(Setup(builder.build(PROGRAMS / "sum.asm")), Inputs(stdin=Stdin.PIPE))

    async def interrupt(turns):
        loop = CommandLoop(PROGRAMS / "sum.asm", load)
        work = asyncio.create_task(loop.work())
        await asyncio.sleep(0)
        loop.submit({"do": "pause"})
        for _ in range(turns):
            await asyncio.sleep(0)
        work.cancel()
        for _ in range(10):
            await asyncio.sleep(0)
        return work.cancelled()

    assert [asyncio.run(interrupt(turns)) for turns in range(3)] == [True] * 3


def test_a_port_that_is_taken_is_a_clear_error():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = asmlab("view", PROGRAMS / "sum.asm", "--no-browser", "--port", port)
    assert (done.returncode, done.stdout) == (125, "")
    assert str(port) in done.stderr
