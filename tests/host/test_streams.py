import contextlib

from hypothesis import given
from hypothesis import strategies as st

from harness.debug.dap.expressions import parse_expression
from harness.diagnostics import Refusal
from harness.host.streams import framed, messages

MESSAGE = {"seq": 1, "text": "Content-Length: 2\r\n\r\n{} \N{SNOWMAN}"}
WHOLE = framed(MESSAGE)


def test_a_message_that_is_cut_off_anywhere_loses_only_itself():
    for end in range(len(WHOLE)):
        assert list(messages([WHOLE[:end], WHOLE])) == [MESSAGE], end


@given(st.binary(max_size=300), st.integers(1, 40))
def test_messages_are_found_among_junk_however_the_stream_is_divided(junk, size):
    stream = junk + WHOLE + b"Content-Length: 99999999999\r\n\r\n" + junk + WHOLE
    chunks = (stream[at : at + size] for at in range(0, len(stream), size))
    assert list(messages(chunks)) == [MESSAGE] * 2


@given(st.text("a1$#'\\x.,()[]-&*=<! ", max_size=12))
def test_any_text_is_an_expression_or_is_refused(text):
    with contextlib.suppress(Refusal):
        assert parse_expression(text) == parse_expression(f"({text})")
