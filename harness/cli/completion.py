"""Tab completion. The shell's script asks us for candidates, and falls back on file names."""

from harness.cli.commands import Command
from harness.diagnostics import refuse
from harness.resources import GAMES
from harness.text import listing

_SCRIPTS = {
    "bash": """\
_asmlab() {
    local IFS=$'\\n' word=${COMP_WORDS[COMP_CWORD]}
    COMPREPLY=($(compgen -W "$(asmlab --complete -- "${COMP_WORDS[@]:0:COMP_CWORD+1}")" -- "$word"))
    if ((COMP_CWORD > 1)) && [[ $word != -* && ${COMP_WORDS[COMP_CWORD-1]} != -* ]]; then
        COMPREPLY+=($(compgen -f -- "$word"))
    fi
}
complete -o default -o filenames -F _asmlab asmlab""",
    "zsh": """\
_asmlab() {
    compadd -- ${(f)"$(asmlab --complete -- "${(@)words[1,CURRENT]}")"}
    (( CURRENT > 2 )) && _files
}
compdef _asmlab asmlab""",
    "fish": """\
complete --command asmlab --arguments \\
    '(asmlab --complete -- (commandline --tokenize --cut-at-cursor --current-process) (commandline --current-token))'""",  # noqa: E501
}


def answer(flag: str, words: list[str], commands: dict[str, Command]) -> str:
    if flag == "--complete":
        return "\n".join(_candidates(words[2:] or [""], commands))  # after `--` and our name
    if len(words) != 1 or words[0] not in _SCRIPTS:
        raise refuse("usage", f"{flag} needs {listing(_SCRIPTS, 'or')}")
    return _SCRIPTS[words[0]]


def _candidates(words: list[str], commands: dict[str, Command]) -> tuple[str, ...]:
    """For the last word, which may be empty. The shell filters them."""
    *before, current = words
    if not before:
        return ("--help", "--version") if current.startswith("-") else tuple(commands)
    if before[0] not in commands or "--" in before:
        return ()
    options = {option.name: option for option in commands[before[0]].options}
    if current.startswith("-"):
        return (*(name for name in options if name.startswith("-")), "--help")
    if before[-1].startswith("-") and before[-1] in options:
        return options[before[-1]].choices
    return GAMES if len(before) == 1 and options else ()
