"""The source map of an executable, made from the records of its build."""

import re
from collections import defaultdict

from harness.diagnostics import Place
from harness.source_map import Alias, Declaration, SourceMap, WrittenStatement
from harness.toolchain.executable import Executable
from harness.toolchain.mapping import record
from harness.toolchain.mapping.lines import split_line, without_comments
from harness.toolchain.mapping.listing import read_listing
from harness.toolchain.project import sniff

_WAIVER = re.compile(r"asmlab:\s*ignore[\s=:\[]*([a-z-]+)")
_TRAILER_LINES = 20  # a compiler signs its output within this many lines of the end


def load_source_map(executable: Executable) -> SourceMap:
    comment = executable.target.comment
    labels: dict[str, list[Declaration]] = defaultdict(list)
    aliases: dict[str, list[Alias]] = defaultdict(list)
    statements: dict[Place, list[WrittenStatement]] = {}
    waivers: dict[Place, list[str]] = {}
    compiled = set()
    for unit in record.load(executable.path.parent):
        listed, assigned = read_listing(unit.listing, unit.values, list(unit.texts), comment)
        for label in (*unit.labels, *listed):
            labels[label.name].append(label)
        for alias in (*unit.aliases, *assigned):
            aliases[alias.name].append(alias)
        for path, text in unit.texts.items():
            lines = text.split("\n")
            if unit.is_c or sniff.is_compiler_output("\n".join(lines[-_TRAILER_LINES:])):
                compiled.add(path)
            for number, line in enumerate(lines, 1):
                if codes := _WAIVER.findall(line):
                    waivers[Place(path, number)] = codes
            for number, line in enumerate([] if unit.is_c else without_comments(text, comment), 1):
                if found := [each for _, each in split_line(line) if each]:
                    statements[Place(path, number)] = found
    return SourceMap(dict(labels), dict(aliases), statements, waivers, frozenset(compiled))
