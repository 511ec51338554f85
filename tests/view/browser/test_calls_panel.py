"""The Calls panel."""

from pathlib import Path

from tests.view.browser.support import expect

PROGRAM = Path(__file__).parents[2] / "observe" / "programs" / "calls.asm"


def test_a_click_goes_to_a_call_or_its_return(open_view, write):
    view = open_view(PROGRAM, "--stdin", write("in", "12\n"))
    expect(view.page.locator("#call-count")).to_have_text("472 calls")
    view.click(view.page.get_by_role("button", name="fib(10)").last)
    view.expect_at(24)
    expect(view.value("$a0")).to_have_text("10")
    running = view.page.locator('#call-list [aria-current="true"]')
    expect(running).to_have_text("fib(10)= 55")
    view.click(running.locator(".result"))
    view.expect_at(35)
    expect(view.value("$v0")).to_have_text("55")
    expect(running).to_have_text("fib(12)= 144")
