"""A Makefile's definitions are obeyed, or the build stops where they cannot be told."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.toolchain.make import makefile
from tests.support import EXIT, START, refusal

EXITS_WITH_N = START + "mov x0, N\n" + EXIT
CPP_DEFAULT = "#ifndef N\n#define N 3\n#endif\n"
AS_DEFAULT = ".ifndef N\n.equ N, 3\n.endif\n"
BUILD = "a: a.S\n\t$(CC) $(F) -o $@ $<\n"
BY_MACHINE = "ifeq ($(shell uname -m),aarch64)\n{}\nelse\n{}\nendif\n"


class Folder:
    def __init__(self, text, source):
        self.texts = {"Makefile": text, "config.mk": "F = -DN=8\n", source: ""}

    def read(self, name):
        return f"/{name}", self.texts.get(name, "")

    def matching(self, pattern):
        return [name for name in self.texts if Path(name).match(pattern or "?")]


def definitions(text, source="a.S"):
    return makefile.read("Makefile", Folder(text, source), source).definitions(source)


@pytest.mark.parametrize(
    "text",
    [
        "CPPFLAGS = -DN=8\n",
        "ifeq ($(origin CC),default)\nCC = gcc -DN=8\nendif\n" + BUILD,
        "include config.mk\n-include a.d\n" + BUILD,
        "ROWS ?= 8\nROWS ?= 9\nF := -D N=$(ROWS)\nROWS = 7\n" + BUILD,
        "F = $(addprefix -D,$(D))\nD = \\\n  N=8 # rows\n" + BUILD,
        "F = -DN=1\nF += -UN '-DN=8'\n" + BUILD,
        "ifdef LOUD\nF = -DN=1\nelse ifeq ($(shell uname -s), Linux)\nF = -DN=8\nendif\n" + BUILD,
        "all: F = -DN=8\nall: a\nloud: F = -DN=1\nloud: a\n" + BUILD,
        "b: b.S\n\tcc -DN=1 b.S\nlab: F = -DN=8\nloud: F = -DM\nloud: lab\n"
        "lab: a.o\n\tld -o $@ $^\n%.o: %.S\n\tcc $(F) -c $<\n",
        "O = $(patsubst %.S,out/%.o,$(wildcard *.S))\np: $(O)\n\tcc -DM $^\n"
        "$(O): out/%.o: %.S\n\t@aarch64-linux-gnu-gcc -Wp,-DN=8 -c $< -o $@\n",
        ".S.o:\n\t$(CC) -DN=8 -c $<\n",
        "define P\n$(1): $(1).S\n\tcc -DN=$(2) $$<\nendef\n$(eval $(call P,a,8))\n",
        "a: a.S\n    echo gcc -DN=1 a.S && gcc\xa0-DN=8 a.S\n",
        BY_MACHINE.format("CC = gcc", "CC = aarch64-linux-gnu-gcc") + "F = -DN=8\n" + BUILD,
    ],
)
def test_the_definition_is_the_one_that_make_would_pass(text):
    assert definitions(text) == ([("cpp", "N", "8")], [])


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("X = 1\n" + BY_MACHINE.format("F = -DN=8", "F = -DN=9") + BUILD, 2),
        ("F = -DN=$(shell cat rows)\n" + BUILD, 3),
        ("F = $(shell test -f big && echo -DN=8)\n" + BUILD, 3),
        ("F = `cat flags`\n" + BUILD, 3),
        ("all: s l\ns: a.S\n\tcc -DN=1 a.S\nl: a.S\n\tcc -DN=2 a.S\n", 3),
        ("a:\n\tif [ -f big ]; then cc -DN=8 a.S; fi\n", 2),
        ("all:\n\tfor f in *.S; do cc -DN=8 $$f; done\n", 2),
        ("all:\n\t$(MAKE) a F=-DN=8\n" + BUILD, 2),
        ("F = -DN=8 $(F)\n" + BUILD, 1),
    ],
)
def test_a_definition_that_cannot_be_told_stops_the_build(write, text, line):
    write("Makefile", text)
    (error,) = refusal(write("a.S", CPP_DEFAULT + EXITS_WITH_N))
    assert (error.code, error.place.line) == ("makefile", line)


def test_a_value_is_not_believed_when_some_readings_were_left_out(write):
    conditions = "".join(f"ifeq ($(shell ask {n}),yes)\nX{n} = 1\nendif\n" for n in range(8))
    write("Makefile", conditions + "F = -DN=8$(X0)\n" + BUILD)
    assert "too complex" in refusal(write("a.S", EXITS_WITH_N))[0].message


def test_a_vast_substitution_is_refused_before_it_is_made():
    _, (doubt,) = definitions(f"A := -D{'a' * 50_000}\nB := $(subst a,$(A),$(A))\n")
    assert "too complex" in doubt.cause


def test_a_doubt_is_settled_by_program_toml_or_by_not_mattering(asm, write):
    write("Makefile", "F = -DN=$(shell touch ran)\n" + BUILD)
    assert asm.run(write("a.S", START + "mov x0, 1\n" + EXIT)).status == 1
    source = write("a.S", CPP_DEFAULT + EXITS_WITH_N)
    for setting, status in (('define = "N=5"', 5), ("define = []", 3)):
        write("program.toml", setting)
        assert asm.run(source).status == status
    write("program.toml", 'defsym = ["N=6"]')
    assert asm.run(write("a.S", AS_DEFAULT + EXITS_WITH_N)).status == 6
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("name", "text", "recipe", "status"),
    [
        ("a.S", CPP_DEFAULT + EXITS_WITH_N, "gcc -DN={} a.S", 8),
        ("a.s", AS_DEFAULT + EXITS_WITH_N, "gcc -DN={} a.s", 3),
        ("a.s", EXITS_WITH_N, "gcc -x assembler-with-cpp -DN={} a.s", 8),
        ("a.s", AS_DEFAULT + EXITS_WITH_N, "as --defsym N={} a.s", 8),
        ("a.s", AS_DEFAULT + EXITS_WITH_N, "gcc -Wa,-g,--defsym,N={} a.s", 8),
        ("a.s", f"{START}ldr x0, =N\n{EXIT}", "as a.s -o a.o; ld --defsym=N={} a.o", 8),
        ("a.asm", EXITS_WITH_N, "m4 -DN={} a.asm > a.s; gcc a.s", 8),
        ("a.asm", AS_DEFAULT + EXITS_WITH_N, "m4 < a.asm | as --defsym=N={}", 8),
        ("a.c", "int main(void) { return N; }\n", "gcc -DN={} a.c", 8),
    ],
)
def test_each_tool_gets_its_own_definitions(asm, write, name, text, recipe, status):
    write("Makefile", f"a:\n\t{recipe.format(8)}\n")
    assert asm.run(write(name, text)).status == status


def test_a_helper_gets_its_own_definition_and_a_change_is_noticed(asm, write):
    write("Makefile", "a: a.o n.o\nn.o: ASFLAGS = --defsym N=$(ROWS)\ninclude rows.mk\n")
    write("n.s", f"{AS_DEFAULT}.global n\nn: add x0, x0, N\nret\n")
    source = write("a.s", f"{AS_DEFAULT}{START}mov x0, N\nbl n\n{EXIT}")
    for rows in (10, 20):
        write("rows.mk", f"ROWS = {rows}\n")
        assert asm.run(source).status == 3 + rows


def test_a_condition_that_chooses_the_entry_gets_a_warning(asm, write):
    write("Makefile", BY_MACHINE.format("E = -e main", "") + "a: a.o\n\tld $(E) a.o\n")
    (warning,) = asm.image(write("a.s", ".global main\nmain: ret\n")).executable.warnings
    assert (warning.code, warning.place.line) == ("makefile", 1)


PIECES = [
    *"\n\n\t :=#%,;|'()$\\",
    *"A a.S a $(A) A= A+=$(A)$(A) -D -Wa, $@ else endif endef $(shell".split(),
    *(f"{word} " for word in "cc ld cd ifeq ifdef define include Makefile --defsym".split()),
    *(f"$({name} " for name in "eval call foreach if subst patsubst wildcard filter".split()),
]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_gives_only_definitions_that_it_asks_for(text):
    certain, _ = definitions(text)
    assert not certain or "-D" in text or "--defsym" in text
