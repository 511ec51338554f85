"""Rules that tell cpp's directives from comments: `# define SIZE 8` from `# if zero`."""

import re

from harness.arch.syntax import LABELS

_LINE = re.compile(r"[ \t]*#([ \t]*)(\w*)(.*)")
_COMMENT = re.compile(r"//.*|/\*.*")
_OPENERS = ("if", "ifdef", "ifndef")
_WORDS = re.compile(r"[a-z][a-z\d]*(?:,?[ \t]+[A-Za-z]\w*){2,}[.:]?")
_CONDITION = re.compile(
    r"(?:defined|\b[A-Z_][A-Z_\d]*\b|\b\d\w*|[\s()!&|<>=+*/-])+|.*\bdefined\b.*"
)


def without_comments(text: str) -> str:
    """Blank each line that starts with `#` and a space, unless it reads as a directive."""
    lines = text.split("\n")
    found = {number: match for number, line in enumerate(lines) if (match := _LINE.match(line))}
    words = [match[2] for match in found.values()]
    all_closed = sum(word in _OPENERS for word in words) == words.count("endif")
    depth = 0
    for number, match in found.items():
        space, word, rest = match[1], match[2], _COMMENT.sub("", match[3]).strip()
        if word in _OPENERS:
            is_directive = all_closed or ("endif" in words and _is_condition(word, rest))
        elif word in ("elif", "endif", "error", "warning"):
            is_directive = depth > 0
        elif word == "else":
            is_directive = depth > 0 and not rest
        else:
            is_directive = _stands_alone(word, rest, text)
        if space and not is_directive:
            lines[number] = ""
        elif word in _OPENERS:
            depth += 1
        elif word == "endif":
            depth -= 1
    return "\n".join(lines)


def _is_condition(word: str, rest: str) -> bool:
    return bool(_CONDITION.fullmatch(rest)) if word == "if" else rest.isidentifier()


def _stands_alone(word: str, rest: str, text: str) -> bool:
    """Whether a line is a directive that needs no `#if` around it."""
    if word == "include":
        return rest.startswith(("<", '"'))
    if word == "undef":
        return rest.isidentifier()
    name = re.match(r"[A-Za-z_]\w*", rest)
    if word != "define" or name is None or _WORDS.fullmatch(rest):
        return False
    # `# define main function` speaks of the label below it.
    return not (rest.islower() and re.search(rf"(?m){LABELS}{name[0]}[ \t]*:", text))
