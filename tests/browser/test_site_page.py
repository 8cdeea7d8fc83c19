"""A lab's page, used as a learner would use it."""

import json
import re

import pytest
import toy
from school import agentlab, grades, write
from site_kit import COURSE, LabPage, export, served

from pytest_agentlab.authoring.stubs import Solution
from pytest_agentlab.basics.course import Manifest, find_lab

pytestmark = pytest.mark.slow
RIGHT = Solution.read(find_lab(COURSE, "1").solution_path).unmarked()
MISTAKE = RIGHT.replace("<= self.config.max_retries", "< self.config.max_retries")


def expect(what):
    return pytest.importorskip("playwright.sync_api").expect(what)


@pytest.fixture(scope="module")
def toy_site(tmp_path_factory):
    """A course as a learner's copy has it, without solutions. It is exported again in one test."""
    course = tmp_path_factory.mktemp("course")
    lab = toy.write_lab(course)
    lab.solution_path.unlink()
    (lab.folder / "demo.py").write_text("print('<b>begun</b>', flush=True)\nwhile True: pass\n")
    with served(export(course, course / "site")) as address:
        yield lab, address


def test_lab_1_from_a_mistake_to_the_grade_of_record(browser, course_site, tmp_path):
    requests = []
    browser.on("request", lambda request: requests.append(request.url))
    lab = LabPage(browser, course_site, "01_retry")
    page = lab.page
    lab.write(MISTAKE)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#panel")).to_contain_text("It gave up too soon.")
    page.locator("#panel .link").first.press("Enter")
    assert "< self.config.max_retries" in page.inner_text(".cm-activeLine")
    assert "What is consecutive_failures now" not in page.inner_text("body")
    page.locator("#hint").press("Enter")
    assert "Hint 1 of 3" in lab.panel and "Hint 2" not in page.inner_text("body")
    assert "What is consecutive_failures now" in lab.panel

    lab.check(RIGHT)
    assert lab.score == "100/100" and "Download your answer" in lab.panel
    lab.press("#pictures")
    pictures = page.locator("#gallery img")
    expect(pictures).to_have_count(3)
    pictures.evaluate_all("all => Promise.all(all.map((picture) => picture.decode()))")
    page.keyboard.press("Escape")
    lab.press("#demo")
    assert "[REDACTED_API_KEY]" in lab.panel
    assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")

    page.reload()
    name, data = lab.download()
    assert (name, data.decode(), lab.score) == ("retry.py", RIGHT, "100/100")
    folder = write(tmp_path / "class", {f"student/{name}": data})
    agentlab(COURSE, "grade", folder, "--lab", "1", "--out", tmp_path / "out")
    assert grades(tmp_path / "out")["student"]["score"] == "100"
    page.click("header a:not(.skip)")
    expect(page.locator("[data-lab='01_retry'] span")).to_have_text("100/100")
    expect(page.locator("[data-lab='02_recovery'] span")).to_have_text("0/100")
    assert not [url for url in requests if course_site not in url and not url.startswith("data:")]


def test_a_task_that_needs_git_is_neither_passed_nor_failed(browser, course_site):
    lab = LabPage(browser, course_site, "02_recovery")
    for text in (None, "def broken(:\n"):
        assert set(lab.check(text)["review_attempt"].values()) == {"not_run"}
    lab.page.click("[data-task=review_attempt]")
    assert "needs a real machine" in lab.panel


def test_the_page_can_be_used_while_python_loads(browser, toy_site):
    browser.route(re.compile(r"\.bin"), lambda route: None)  # they never arrive
    lab = LabPage(browser, toy_site[1], "01_toy")
    lab.write("# 早\n")
    assert lab.text == "# 早\n" and lab.page.is_visible("#loading progress")
    assert "The toy lab" in lab.page.inner_text("#handout") and lab.score == "0/100"


def test_no_score_is_shown_before_the_stored_one_is_read(browser, toy_site):
    browser.route(re.compile(r"\.js(\?|$)"), lambda route: route.abort())
    page = browser.new_page()
    for path, score in [("", "[data-lab] span"), ("labs/01_toy/", "#score")]:
        page.goto(toy_site[1] + path)
        assert page.inner_text(score) == "…/100"


def only_negative(statement):
    imports = "import os, re, sys, threading\n"
    return toy.answer(imports, double=f"if n < 0:\n    {statement}\nreturn 2 * n")


def test_no_answer_breaks_the_page(browser, toy_site):
    lab = LabPage(browser, toy_site[1], "01_toy")
    for statement, words in [
        ("while True: pass", "while True: pass"),
        ("re.match('(a+)+b', 'a' * 99)", "re.match"),
        ("sum(range(10**12))", "timed out"),
        ("while True: print('x' * 1000)", "timed out"),
        ("sys.exit(0)", "exit"),
        ("os._exit(3)", "exit code 3"),
        ("os.abort()", "crashed Python"),
        ("double(n)", "ecursion"),
        ("input()", "input()"),
        ("raise ValueError('<img src=x>')", "<img src=x>"),
    ]:
        lab.check(only_negative(statement))
        assert (lab.score, statement) == ("90/100", statement)
        assert words in lab.panel
    for statement in ("while True: pass", "sum(range(10**12))"):
        lab.check(toy.answer(f"{statement}\n"))
        assert lab.score == "100/100" and statement in lab.panel
    statuses = lab.check(only_negative("threading.Thread(target=print).start()"))
    assert set(statuses["double"].values()) == {"not_run"} and lab.score == "60/100"


def test_one_answers_patch_does_not_reach_the_next(browser, toy_site):
    lab = LabPage(browser, toy_site[1], "01_toy")
    lab.check(toy.answer("asyncio.sleep = None\n"))
    assert lab.score == "70/100"
    lab.check(toy.SOLUTION)
    assert lab.score == "100/100"


def test_a_demo_that_hangs_can_be_left(browser, toy_site):
    lab = LabPage(browser, toy_site[1], "01_toy")
    lab.page.click("#demo")
    expect(lab.page.locator("#panel")).to_contain_text("<b>begun</b>")
    lab.check(toy.SOLUTION)
    assert lab.score == "100/100"
    lab.page.wait_for_selector("#demo[aria-busy=false]")


def test_two_tabs_share_one_answer(browser, toy_site):
    first, second = (LabPage(browser, toy_site[1], "01_toy") for _ in range(2))
    first.write("# from the first\n")
    expect(second.page.locator("#editor")).to_contain_text("from the first")
    second.page.locator(".cm-content").press("Control+End")
    second.page.keyboard.type("# and the second")
    expect(first.page.locator("#editor")).to_contain_text("and the second")
    assert first.text == second.text == "# from the first\n# and the second"


def test_a_browser_that_stores_nothing_says_so(browser, toy_site):
    browser.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    lab = LabPage(browser, toy_site[1], "01_toy")
    lab.check(toy.SOLUTION)
    assert "will not store your work" in lab.page.inner_text("#not-stored:visible")
    assert (lab.score, lab.text) == ("100/100", toy.SOLUTION)


def test_files_from_disk_open_as_they_would_be_graded(browser, toy_site):
    lab = LabPage(browser, toy_site[1], "01_toy")
    chinese = "# 这是我的作答，请老师批改\n" + toy.SOLUTION
    noted = toy.answer(double="# 本\nreturn 2 * n")
    cell = {"cell_type": "code", "metadata": {}, "source": noted, "outputs": []}
    notebook = json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5})
    for name, data, words in [
        ("toy.py", chinese.replace("\n", "\r\n").encode("gbk"), "请老师批改"),
        ("01_toy.ipynb", notebook.encode(), "# 本"),
    ]:
        lab.page.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": data})
        expect(lab.page.locator("#editor")).to_contain_text(words)
        lab.check()
        assert lab.score == "100/100"
    before, cut = lab.text, notebook[:-30].encode()
    lab.page.set_input_files("#file", {"name": "a.ipynb", "mimeType": "text/plain", "buffer": cut})
    expect(lab.page.locator("#notice")).to_contain_text("not a readable notebook")
    assert lab.text == before


def test_work_survives_a_new_export_in_chinese_with_other_given_code(browser, toy_site):
    source, address = toy_site
    lab = LabPage(browser, address, "01_toy")
    lab.write(toy.answer(double="return n + n  # mine", is_even="return False"))
    stub = toy.STUB.replace("import asyncio\n", "import asyncio\n\nLIMIT = 3\n")
    (source.folder / "lab.json").write_text(Manifest("toy.py", stub).dumps())
    export(source.course, source.course / "site", "--lang", "zh")
    lab.page.reload()
    expect(lab.page.locator("#notice")).to_contain_text("给定代码有更新")
    assert "LIMIT = 3" in lab.text and "return n + n  # mine" in lab.text
    lab.check()
    assert lab.score == "70/100" and "检查" in lab.page.inner_text("#check")
    lab.page.locator("#panel .link").first.click()
    assert "return False" in lab.page.inner_text(".cm-activeLine")
