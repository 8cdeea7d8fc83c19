"""The feedback page and the class page."""

import shutil
from dataclasses import replace

import pytest
from school import write

from pytest_agentlab.basics.results import CheckResult, LabResult, TaskResult
from pytest_agentlab.reports.grades import Grade, GradedClass, StudentRow
from pytest_agentlab.reports.html import class_page, feedback_page

MARKUP = "<script>document.title='run'</script><img src=x>\x1b[2J"
FAILED = CheckResult("b", "Doubles", 60, "failed", MARKUP + "w" * 400, "Twice.", output=MARKUP)
PASSED = CheckResult("a", "Adds", 40, "passed")


def result(*checks, review=()):
    tasks = [TaskResult("double", list(checks))]
    return LabResult("01_toy", "The toy lab", MARKUP, "", tasks, [MARKUP], list(review))


def pages():
    blank = result(*(replace(check, status="not_run") for check in (PASSED, FAILED)))
    students = {
        "张三 #1%": Grade(result(PASSED, FAILED), "none."),
        MARKUP: Grade(result(PASSED, FAILED, review=["Copied."]), "none."),
        "student03": Grade(result(PASSED, replace(FAILED, status="passed")), "none."),
        "student04": Grade(blank, "none.", "A PDF."),
    }
    graded, files = GradedClass(blank, 0), {}
    for name, grade in students.items():
        folder = "markup" if name == MARKUP else name
        row = StudentRow(
            name, grade.score, 100, grade.status, reason="".join(grade.reasons), folder=folder
        )
        graded.add(row, grade)
        files[f"students/{folder}/feedback.html"] = feedback_page(row, grade)
    return files | {"index.html": class_page(graded)}


def test_what_students_wrote_stays_text():
    for page in pages().values():
        assert not any(text in page for text in ("<script", "<img", "\x1b"))


def test_the_reason_for_a_review_is_for_the_instructor_alone():
    files = pages()
    assert "Copied." in files["index.html"]
    assert "Copied." not in files["students/markup/feedback.html"]


def test_one_cause_is_explained_once():
    same = [replace(FAILED, id=str(n), message="One cause.") for n in range(3)]
    page = feedback_page(StudentRow("student01", 0, 180, "graded"), Grade(result(*same), ""))
    assert (page.count("One cause."), page.count("Doubles")) == (1, 3)


def test_a_class_with_no_scores_still_has_a_page():
    graded = GradedClass(result(PASSED), 0, [StudentRow("student01", None, 40, "not_graded")])
    assert "Who needs a look" in class_page(graded)


@pytest.mark.slow
def test_in_a_browser_the_pages_link_up_fit_a_phone_and_load_nothing(tmp_path):
    api = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("chromium is not installed")
    write(tmp_path, pages())
    with api.sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_viewport_size({"width": 375, "height": 700})
        loaded, fits = [], "document.documentElement.scrollWidth <= innerWidth"
        page.on("request", lambda request: loaded.append(request.resource_type))
        page.goto((tmp_path / "index.html").as_uri())
        assert page.evaluate(fits)
        bands = page.locator("#scores li").evaluate_all("all => all.map(li => li.ariaLabel)")
        assert [band for band in bands if not band.endswith(": 0")] == [
            "40–49 points: 2",
            "100 points: 1",
        ]
        assert "2 of 3" in page.inner_text("#failed")
        assert page.locator("#review a").count() == 2
        page.click("text=张三")
        assert page.inner_text("#score") == "40 / 100"
        assert "<script>document.title='run'</script>" in page.inner_text("pre")
        assert page.evaluate(fits)
        assert page.title() == "张三 #1%: The toy lab"
        assert loaded == ["document", "document"]
