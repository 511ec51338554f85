import pytest

from bench.adapter import adapter_process
from tests.support import EXIT, PROGRAMS, START, processes_with

DECK, NODES = PROGRAMS / "editor/deck.asm", PROGRAMS / "editor/nodes.s"
CALL, RAISE, STORE, RETURN = 14, 22, 27, 33


@pytest.fixture
def deck(editor, write):
    """Stopped at the first store, after an answer of 10."""
    editor.start(DECK, [STORE], stdin=str(write("answers", "10\n")))
    assert editor.event("stopped")["reason"] == "breakpoint"
    return editor


def test_the_command_outlives_nonsense_runs_a_program_and_ends_at_disconnect(write):
    program = write("spins_in_adapter.s", START + "b _start\n")
    with adapter_process() as client:
        client.write(b'\xff\x00junk Content-Length: 3\r\n\r\n[1]Content-Length: 900\r\n\r\n{"se')
        assert client.ask("initialize")["supportsStepBack"]
        client.ask("launch", program=str(program))
        client.ask("configurationDone")
        assert client.move("pause")["reason"] == "pause"
        client.ask("continue")
        client.ask("disconnect")
        with pytest.raises(StopIteration):
            client.event("none")
    assert processes_with("spins_in_adapter") == []


def test_steps_go_over_into_and_out_of_calls_in_both_directions(deck):
    assert deck.stack == [("raise", STORE), ("main", CALL)]
    deck.mark()
    for command, line in [
        ("stepBack", STORE - 1),
        ("asmlab/stepBackOut", CALL),
        ("stepIn", RAISE),
        ("stepOut", CALL + 1),
        ("stepBack", CALL),
        ("next", CALL + 1),
        ("asmlab/stepBackInto", RETURN),
        ("reverseContinue", 8),
    ]:
        deck.move(command)
        assert deck.stack[0][1] == line, command
    assert deck.move("continue") == {"exitCode": 0}
    assert deck.printed == "Add how much? 64"


def test_a_condition_holds_back_a_breakpoint_in_both_directions(deck):
    deck.mark({"line": STORE, "condition": "$t2 == 11 && deck[0] > 3"})
    seen = []
    for command in ("continue", "continue", "reverseContinue"):
        assert deck.move(command)["reason"] == "breakpoint"
        seen.append(deck.value("$t1"))
    assert seen == ["1", "3", "1"]


def test_a_breakpoint_moves_to_code_or_says_what_is_wrong(deck):
    moved, *bad = deck.mark(
        {"line": 20},
        {"line": 99},
        {"line": 9, "condition": "dekc"},
        {"line": 9, "condition": "1=2"},
    )
    assert (moved["line"], [each["verified"] for each in bad]) == (RAISE, [False] * 3)
    assert "`dekc`" in bad[1]["message"] and "==" in bad[2]["message"]
    deck.mark({"line": STORE, "condition": "deck[9]"})
    deck.ask("continue")
    assert "has 5 elements" in deck.event("output")["output"]
    assert deck.event("stopped")["reason"] == "breakpoint"


def test_breakpoints_may_come_before_the_launch_and_by_another_path(editor, tmp_path):
    (tmp_path / "link").symlink_to(DECK.parent)
    editor.program = str(tmp_path / "link/deck.asm")
    editor.ask("initialize", linesStartAt1=False)
    editor.mark({"line": 8})
    editor.ask("configurationDone")
    editor.ask("launch", program=str(DECK))
    assert editor.event("breakpoint")["breakpoint"]["verified"]
    editor.event("stopped")
    top = editor.ask("stackTrace")["stackFrames"][0]
    assert (top["line"], top["source"]["path"], editor.value("$v0")) == (8, editor.program, "0")


def test_a_watchpoint_stops_at_a_write_in_both_directions(deck):
    deck.mark()
    cards = deck.children(deck.scope("Data"))["deck"]
    info = deck.ask(
        "dataBreakpointInfo", variablesReference=cards["variablesReference"], name="[3]"
    )
    deck.ask("setDataBreakpoints", breakpoints=[{"dataId": info["dataId"]}])
    assert (deck.move("continue")["reason"], deck.value("deck[3]")) == ("data breakpoint", "11")
    deck.move("stepOut")
    deck.move("reverseContinue")
    assert (deck.stack[0][1], deck.value("deck[3]")) == (STORE, "1")
    assert deck.ask("dataBreakpointInfo", name="$t0")["dataId"] is None


def test_values_are_listed_expanded_and_edited(deck):
    data = deck.scope("Data")
    assert deck.values(data) == {
        "deck": "{3, 1, 4, 1, 5}",
        "total": "0",
        "prompt": '"Add how much? "',
    }
    registers, cards = deck.scope("Registers"), deck.children(data)["deck"]
    assert deck.values(deck.children(registers)["$t0"]) == {"deck": "{3, 1, 4, 1, 5}"}
    assert deck.values(cards, start=3, count=9) == {"[3]": "1", "[4]": "5"}
    for parent, name, text in [(cards, "[4]", "105"), (registers, "$t2", "-1")]:
        reference = parent["variablesReference"]
        changed = deck.ask("setVariable", variablesReference=reference, name=name, value=text)
        assert changed["value"] == text
    assert "Type a number" in deck.refusal("setExpression", expression="total", value="many")
    deck.mark()
    deck.move("continue")
    assert deck.printed == f"Add how much? {-1 + 11 + 14 + 11 + 115}"


def test_expressions_have_the_values_that_the_program_sees(deck):
    expected = {
        "deck[2]": "4",
        "deck[$t1 + 1] * -2": "-2",
        "t2": "13",
        "8($t0)": "4",
        "$t0[4]": "5",
        "*$t0": "3",
        "[deck + 8]": "4",
        "$t0 == &deck": "1",
        "prompt[0] == 'A'": "1",
        "-7 / 2": "-3",
        "6 & 4 == 4": "1",
        "$zero": "0",
    }
    assert {each: deck.value(each) for each in expected} == expected
    assert deck.value("$t2", format={"hex": True}) == "0xd"
    for text in ("deck[5]", "1 / 0", "1 << 99999999999", "*0", "deck[1.5]", "(", "&$t0", "", "0x"):
        assert deck.refusal("evaluate", expression=text)
    assert "not kept" in deck.refusal("evaluate", expression="$t2", frameId=2)


def test_the_origin_of_a_value_is_the_step_that_wrote_it(deck):
    deck.mark()
    deck.move("stepOut")
    assert (
        "`deck[1]` got the value 11" in deck.ask("asmlab/origin", expression="deck[1]")["sentence"]
    )
    assert (deck.event("stopped")["reason"], deck.stack[0][1]) == ("goto", STORE)
    assert "No step has written" in deck.refusal("asmlab/origin", expression="prompt")


def test_disassembly_is_padded_and_shows_a_system_call_as_written(deck):
    address = deck.ask("stackTrace")["stackFrames"][0]["instructionPointerReference"]
    rows = deck.ask(
        "disassemble", memoryReference=address, instructionOffset=-200, instructionCount=400
    )["instructions"]
    assert (len(rows), rows[200]["address"], rows[200]["line"]) == (400, address, STORE)
    assert rows[200]["instruction"].startswith("sw $t2")
    assert [each["instruction"] for each in rows if each.get("line") == 10] == ["syscall"]
    deck.ask(
        "setInstructionBreakpoints", breakpoints=[{"instructionReference": address, "offset": 4}]
    )
    deck.move("continue")
    assert deck.stack[0][1] == STORE + 1


def test_a_line_typed_in_the_debug_console_is_input_while_the_program_runs(editor):
    editor.start(DECK)
    while "waits for input" not in editor.event("output")["output"]:
        pass
    editor.ask("evaluate", expression="1", context="repl")
    assert (editor.event("exited"), editor.printed) == ({"exitCode": 0}, "Add how much? 19")


def test_a_terminal_is_rewound_with_the_program_and_takes_another_answer(editor):
    def until_stopped(command, **arguments):
        nonlocal text
        editor.ask(command, **arguments)
        while "reason" not in (event := editor.event("stopped", "asmlab/console")):
            text = "" if event["clear"] else text + event["text"]
        return text

    text = "Add how much? "
    editor.start(DECK, [12, 18], asmlabTerminal=True)
    editor.event("stopped")
    editor.ask("continue")
    editor.event("asmlab/waiting")
    assert until_stopped("asmlab/input", text="1\n") == "Add how much? 1\n19"
    assert until_stopped("reverseContinue") == "Add how much? "
    assert until_stopped("asmlab/input", text="2\n") == "Add how much? 2\n"
    assert until_stopped("continue") == "Add how much? 2\n24"


def test_a_crash_is_explained_among_locals_and_heap_blocks_and_can_be_rewound(editor):
    editor.start(NODES)
    assert (editor.event("stopped")["reason"], editor.stack) == ("exception", [("main", 21)])
    assert "nodes.s:21: error" in editor.ask("exceptionInfo")["description"]
    assert editor.values(editor.scope("Locals"))["tries"] == editor.value("tries") == "-7"
    assert editor.value("[x29, tries] == 0xfffffff9") == "1"
    second = editor.children(editor.scope("Heap"))["heap#2"]
    first = editor.value("&heap#1")
    assert first.endswith(" <heap#1>") and editor.values(second) == {"VALUE": "42", "NEXT": first}
    assert editor.values(editor.children(second)["NEXT"]) == {"VALUE": "42", "NEXT": "0"}
    assert "loaded from `heap#1.NEXT`" in editor.ask("asmlab/origin", expression="head")["sentence"]
    editor.event("stopped")
    assert editor.move("continue")["reason"] == "exception"
    editor.move("stepBack")
    editor.move("stepBack")
    assert (editor.stack, editor.value("head")) == ([("main", 21)], first)
    editor.ask("setFunctionBreakpoints", breakpoints=[{"name": "push"}])
    editor.move("reverseContinue")
    editor.move("next")
    assert editor.stack == [("push", 25), ("main", 16)]
    assert editor.value("[sp, tries]", frameId=2) == "-7" != editor.value("[sp, tries]")
    for each in editor.children(editor.scope("Locals", frame=2)).values():
        if "evaluateName" in each:
            assert editor.value(each["evaluateName"], frameId=2) == each["value"]
    editor.ask("setFunctionBreakpoints", breakpoints=[])
    assert editor.move("continue")["reason"] == "exception"
    assert (editor.move("continue"), editor.printed) == ({"exitCode": 139}, "-7")


def test_a_label_that_two_files_have_is_never_taken_for_the_other(editor, write):
    write("helper.s", ".global f\nf: ldr x1, =n\nret\n.data\nn: .word 2\n")
    editor.start(write("main.s", START + "bl f\n" + EXIT + ".data\nn: .word 1\n"), stopOnEntry=True)
    editor.event("stopped")
    assert sorted(editor.values(editor.scope("Data")).values()) == ["1", "2"]
    assert "Several files" in editor.refusal("evaluate", expression="n")


def test_a_launch_takes_arguments_and_says_why_it_fails(editor, write):
    editor.ask("initialize")
    broken, counts = write("broken.s", START + "mvo x0, 1\n"), START + "ldr x0, [sp]\n" + EXIT
    assert "broken.s:4: error" in editor.refusal("launch", program=str(broken))
    assert "`program`" in editor.refusal("launch")
    assert "whole number" in editor.refusal("launch", program=str(DECK), seed="x")
    assert "absent" in editor.refusal("launch", program=str(DECK), stdin="absent")
    editor.start(write("counts.s", counts), [4], args=["a", "--b"], seed=7, stopOnEntry=True)
    assert editor.event("stopped")["reason"] == "entry"
    assert editor.move("continue") == {"exitCode": 3}


def test_again_repeats_the_last_run(editor):
    with adapter_process() as first:
        first.ask("launch", program=str(DECK))
        first.ask("configurationDone")
        first.ask("asmlab/input", text="3\n")
        first.event("terminated")
    editor.start(DECK, again=True)
    assert (editor.event("exited"), editor.printed) == ({"exitCode": 0}, "Add how much? 29")


def test_requests_with_wrong_arguments_are_answered(deck):
    commands = """stackTrace scopes variables evaluate disassemble dataBreakpointInfo setVariable
        setExpression setBreakpoints setDataBreakpoints setInstructionBreakpoints asmlab/origin
        asmlab/input asmlab/hex exceptionInfo launch nonsense""".split()
    names = """startFrame levels frameId variablesReference start count expression name value source
        breakpoints memoryReference instructionOffset instructionCount format text""".split()
    for wrong in (None, -1, 10**30, "\0\ud800", [[]], [{"dataId": "1", "line": -5}], {"path": 3}):
        for command in commands:
            assert "request_seq" in deck.response(command, **dict.fromkeys(names, wrong))
    assert deck.value("deck[2]") == "4"
