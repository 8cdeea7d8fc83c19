"""`agentlab mark`, in a real browser."""

import shutil
import subprocess
import sys

import pytest
from school import rows, write
from term_kit import MARKUP, hand_in, rows_of

from pytest_agentlab.basics.results import CheckResult
from pytest_agentlab.term.marking import marking_app

HIDDEN = CheckResult("a", "Doubles", 40, "failed", "Input: 31337", line=2, hidden=True)


@pytest.fixture
def out(tmp_path):
    hand_in(tmp_path, "student01", passed=False, settings={"hand_marked": {"style": 10}})
    write(tmp_path, {"marks.csv": "student,item,points,comment,mine\nstudent01,style,5,,kept\n"})
    rows_of(tmp_path)
    hand_in(tmp_path, "student01", passed=False, hidden=[HIDDEN])
    hand_in(tmp_path, "student02")
    return tmp_path


def edit(out, value, was="", **where):
    cell = {"student": "student02", "attempt": "student02#1", "sheet": "marks.csv", "item": "style"}
    body = cell | {"column": "points", "was": was, "value": value} | where
    return marking_app(out, "token").test_client().post("/token/save", json=body)


def test_an_edit_is_checked_and_keeps_the_rest_of_the_sheet(out):
    before = (out / "marks.csv").read_bytes()
    assert "above the maximum, 10" in edit(out, "11").text
    assert "newer attempt" in edit(out, "7", attempt="student02#0").text
    assert edit(out, "7", sheet="grades.csv").status_code == 400
    assert (out / "marks.csv").read_bytes() == before
    assert edit(out, "7").json == {"score": 107, "status": "graded", "reason": ""}
    assert edit(out, "=1+1", column="comment").status_code == 200
    saved = [(row["points"], row["comment"], row["mine"]) for row in rows(out / "marks.csv")]
    assert saved == [("5", "", "kept"), ("7", "'=1+1", "")]


def test_another_token_or_host_gets_nothing(out):
    client = marking_app(out, "token").test_client()
    assert client.get("/wrong/").status_code == client.post("/wrong/save").status_code == 403
    assert client.get("/token/", headers={"Host": "example.invalid"}).status_code == 400


@pytest.mark.slow
def test_marking_in_a_browser(out):
    api = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("chromium is not installed")
    command = [sys.executable, "-u", "-m", "pytest_agentlab", "mark", out, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            with api.sync_playwright() as playwright:
                mark(
                    api, playwright.chromium.launch(executable_path=chromium), address, out, server
                )
        finally:
            server.kill()


def mark(api, browser, address, out, server):
    api.expect.set_options(timeout=30_000)
    page, other = browser.new_page(viewport={"width": 390, "height": 800}), browser.new_page()
    assert page.goto(address[:-3] + "/").status == 403
    page.goto(address)
    assert page.title() == "student01: marking"
    assert MARKUP in page.inner_text(".blamed")
    assert "31337" in page.text_content(".failure") and MARKUP in page.text_content("main")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.keyboard.press("c")
    api.expect(page.locator("#state")).to_have_text("Confirmed")
    page.keyboard.press("n")
    api.expect(page).to_have_title("student02: marking")
    page.wait_for_load_state()
    other.goto(page.url)
    page.keyboard.press("m")
    page.keyboard.type("8")
    api.expect(page.locator("#score")).to_have_text("108")
    other.get_by_label("style: points").fill("3")
    api.expect(other.locator("#state")).to_contain_text('changed this to "8"')
    assert {name: row.score for name, row in rows_of(out).items()} == {
        "student01": 65,
        "student02": 108,
    }
    server.kill()
    page.get_by_label("style: comment").fill("Too late to be saved")
    api.expect(page.locator("#state")).to_contain_text("Not saved")
    assert page.get_by_label("style: comment").input_value() == "Too late to be saved"
