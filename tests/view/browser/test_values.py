"""The truth of the values on the page, in real Chromium."""

from tests.view.browser.support import expect

SOURCE = r""".data
count: .word 5
first: .asciz "first "
ask: .asciz "age? "
line: .skip 8
.text
.global main
main: stp x29, x30, [sp, -16]!
mov w19, -7
fmov s8, -3.0
ldr x0, =first
bl printf // first
add x1, x19, 1
fadd d1, d8, d8
ldr x0, =ask
bl printf // ask
mov x0, 0 // edited
ldr x1, =line
mov x2, 8
mov x8, 63
svc 0
ldp x29, x30, [sp], 16
ret
"""


def line_of(mark):
    return SOURCE[: SOURCE.index(f"// {mark}")].count("\n") + 1


def test_values_are_shown_credited_and_typed_as_they_are(open_view, write, page):
    view = open_view(write("true.s", SOURCE))
    view.click("run")
    expect(view.value("w19")).to_have_text("-7")
    expect(view.value("s8")).to_have_text("-3.0")

    expect(view.console).to_have_text("first age? ")
    view.console.locator("span").first.click(position={"x": 3, "y": 5})
    view.expect_at(line_of("first"))

    view.click(view.breakpoint(line_of("edited")), "run")
    page.get_by_label("Type of count").select_option("hex32")
    expect(view.value("count")).to_have_text("00000005")
    view.edit("count", "10")
    expect(view.value("count")).to_have_text("00000010")
    view.edit("x1", "sp+16")
    expect(view.value("x1")).to_have_text("sp+16")
    view.edit("ask[0]", "\\n")
    expect(view.value("ask[0]")).to_have_text("\\n")
    page.locator("#format").select_option("hex")
    view.edit("w19", "10")
    expect(view.value("w19")).to_have_text("0x10")
    page.locator("#format").select_option("signed")

    for name in ("w19", "count"):
        view.click("step", view.value(name))
        view.expect_at(line_of("edited"))
        expect(page.locator("body")).to_contain_text("You set this")


def test_the_type_chosen_for_a_label_outlasts_a_step_and_a_save(open_view, write, page):
    view = open_view(write("true.s", SOURCE))
    page.get_by_label("Type of count").select_option("hex32")
    view.click("step")
    expect(view.value("count")).to_have_text("00000005")
    write("true.s", SOURCE.replace("count: .word 5", "before: .word 17\ncount: .word 26"))
    expect(view.value("before")).to_have_text("17")
    expect(view.value("count")).to_have_text("0000001a")
    expect(page.get_by_label("Type of count")).to_have_value("hex32")
