"""Text from outside: reading it as people save it, and keeping it harmless when shown."""

import difflib
import json
import re
from collections.abc import Iterable

# A byte that is not UTF-8 travels as a lone surrogate, so it can be written back unchanged.
KEEP_BYTES = "surrogateescape"

# What word processors and web pages put in place of plain characters.
LOOKALIKES = {
    "\u2018": ("a curly quote", "'"),
    "\u2019": ("a curly quote", "'"),
    "\u201c": ("a curly quote", '"'),
    "\u201d": ("a curly quote", '"'),
    "\u201e": ("a curly quote", '"'),
    "\u2010": ("a typographic dash", "-"),
    "\u2011": ("a typographic dash", "-"),
    "\u2013": ("a typographic dash", "-"),
    "\u2014": ("a typographic dash", "-"),
    "\u2212": ("a typographic dash", "-"),
    "\uff0c": ("a full-width comma", ","),
    "\uff1a": ("a full-width colon", ":"),
}
# For a character class in a pattern: spaces that look like the plain one, or like nothing.
ODD_SPACES = "\u00a0\udca0\u2000-\u200b\u202f\u3000\ufeff"


def decode(data: bytes) -> str:
    """The text of a file in any usual encoding, with every line ending in a plain newline."""
    encoding = json.detect_encoding(data)
    text = data.decode(encoding, KEEP_BYTES if encoding.startswith("utf-8") else "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def encode(text: str) -> bytes:
    """The reverse of `decode`, as UTF-8."""
    return text.encode("utf-8", KEEP_BYTES)


def legible(text: str) -> str:
    """Read the bytes that were not UTF-8 as Windows would."""
    if text.isascii():
        return text
    return re.sub("[\udc80-\udcff]", lambda odd: encode(odd[0]).decode("cp1252", "replace"), text)


def printable(text: str) -> str:
    """Spell out what a terminal or a CI log would obey. Tabs and newlines stay."""
    unsafe = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
    spelled = re.sub(unsafe, lambda odd: ascii(odd[0])[1:-1], legible(text))
    return re.sub(r"(?m)(^[ \t]*:(?=:)|##(?=\[))", r"\1\\", spelled)  # commands to a CI runner


def one_line(text: str, limit: int = 400) -> str:
    """Printable text that cannot start a line of its own in a log."""
    if text.isprintable() and len(text) <= limit and "::" not in text and "##" not in text:
        return text  # a trace has millions of these
    shown = printable(text[:limit].replace("\n", "\\n"))
    return shown + "..." if len(text) > limit else shown


def quoted_text(content: bytes, limit: int) -> str:
    """A program's bytes as a string in double quotes, on one line."""
    text = legible(content[:limit].decode(errors=KEEP_BYTES))
    shown = one_line(text.replace("\\", "\\\\").replace('"', '\\"'), 2 * limit).replace("\t", "\\t")
    return f'"{shown}"...' if len(content) > limit else f'"{shown}"'


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` is most likely a misspelling of."""
    by_lower_case = {choice.lower(): choice for choice in choices if choice != word}
    typed = word.lower()[:100]
    # difflib rates two swapped letters no higher than a wrong one: `mvo` would be `mvn`.
    swaps = (typed[:n] + typed[n + 1] + typed[n] + typed[n + 2 :] for n in range(len(typed) - 1))
    close = [each for each in (typed, *swaps) if each in by_lower_case]
    close = close or difflib.get_close_matches(typed, by_lower_case, n=1, cutoff=0.65)
    return by_lower_case[close[0]] if close else None


def is_one_slip(typed: str, meant: str) -> bool:
    """Whether words differ only in capitals, by one letter, or by two that changed places."""
    typed, meant = typed.lower(), meant.lower()
    same = 0
    while same < len(typed) and typed[same] == meant[same : same + 1]:
        same += 1
    one, other = typed[same:], meant[same:]
    return other in (one[1:], one[1::-1] + one[2:]) or other[1:] in (one, one[1:])


def listing(words: Iterable[str], last: str = "and") -> str:
    """Words as in a sentence: "a, b and c"."""
    *most, final = words
    return f"{', '.join(most)} {last} {final}" if most else final


def count(number: int, noun: str) -> str:
    """A number with its noun: "1 game", "1,000 games"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def gnu_string(text: str) -> str:
    """Any text as a string literal for the assembler and the C preprocessor."""
    plain = (chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:03o}" for b in encode(text))
    return f'"{"".join(plain)}"'
