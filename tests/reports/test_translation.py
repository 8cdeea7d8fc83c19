"""Results in Chinese: which words change, and that the screen still fits and lines up."""

import random
import textwrap

import pytest
from rich.cells import cell_len

from pytest_agentlab.basics.columns import unfolded, wrap
from pytest_agentlab.basics.language import Catalogue, speaking, translate
from pytest_agentlab.basics.results import STATUSES, CheckResult, LabResult, TaskResult
from pytest_agentlab.reports import scorecard
from pytest_agentlab.reports.grades import Grade, StudentRow
from pytest_agentlab.reports.html import feedback_page
from pytest_agentlab.reports.terminal import render

CHINESE = Catalogue.read("zh")
LONG = "重试之前，先判断这个错误（比如 429 或 503）会不会自己消失。" * 4
FAILURE = (
    f"It gave up too soon.\nInput:     {LONG}\nTimeline:  0.0s  call 1\n           1.0s  call 2"
)


def lab(*statuses, title=LONG):
    checks = [CheckResult(s, LONG, 10, s, FAILURE, LONG, output=LONG) for s in statuses]
    tasks = [TaskResult("任务"[:n] + "x" * n, [check]) for n, check in enumerate(checks, 1)]
    return LabResult("01_toy", title, "toy.py", "", tasks, notes=[LONG], hidden_points=5)


@pytest.mark.parametrize("width", [60, 80])
def test_the_screen_fits_and_its_columns_line_up(width):
    with speaking(CHINESE):
        lines = render([lab(*STATUSES), lab("todo", title="实验 2")], width=width).splitlines()
    assert max(map(cell_len, lines)) == width - 1
    assert {cell_len(line) for line in lines if line.endswith(("/60", "待完成    0/10"))} == {
        width - 1
    }
    assert len({cell_len(line) for line in lines[1:7]}) == 1
    assert {cell_len(line.partition("任")[0]) for line in lines[1:7]} == {10}
    for label, text in [("输入：", "重试"), ("时间线：", "0.0s"), ("提示：", "重试")]:
        at = next(n for n, line in enumerate(lines) if line.startswith(f"  {label}"))
        assert cell_len(lines[at].partition(text)[0]) == 13
        assert len(lines[at + 1]) - len(lines[at + 1].lstrip()) == 13


def test_wrapping_loses_nothing_and_starts_no_line_with_a_stop():
    draw = random.Random(0)
    for _ in range(200):
        text = "".join(draw.choices(["重试", "退避，", "（抖动）", " word ", "限流。"], k=40))
        lines = wrap(text, width := draw.randint(20, 80), "  ", "    ")
        assert max(map(cell_len, lines)) <= width
        assert "".join("".join(lines).split()) == "".join(text.split())
        assert not [line for line in lines if line.strip()[0] in "，。）" or line[-1] == "（"]


def test_english_wraps_as_textwrap_does_and_chinese_unfolds_without_spaces():
    text = "A well-known rule, said twice. " * 5
    assert wrap(text, 30) == textwrap.wrap(text, 30, break_on_hyphens=False)
    assert unfolded("先等待，\n再重\n试 a\nb") == "先等待，再重试 a b"


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("error is still to do.", "error 尚未完成。"),
        ("Needs wait, which is still to do.", "依赖 wait，而它尚未完成。"),
        ("Your code raised KeyError: '{value}'", "你的代码抛出了 KeyError: '{value}'"),
        (
            "Syntax error in a.py:2: full-width punctuation, '：' (U+FF1A). Type ':' instead.",
            "a.py:2 有语法错误：这里有全角标点 '：'（U+FF1A）。请改成 ':'。",
        ),
        ("Wait 2 s, not 1 s.", "Wait 2 s, not 1 s."),
    ],
)
def test_the_graders_sentences_are_recognised_and_other_text_is_left(stored, shown):
    with speaking(CHINESE):
        assert translate(stored) == shown


def test_a_translation_stays_text_on_the_card_and_the_page():
    marked = {text: [f"<script>{forms[0]}"] for text, forms in CHINESE.forms.items()}
    result = lab("failed", "passed")
    with speaking(Catalogue("zh", marked)):
        card = scorecard.html(scorecard.Card(result))
        page = feedback_page(StudentRow("<script>", 10, 20, "review"), Grade(result, ""))
    for html in (card, page):
        assert "&lt;script&gt;未通过" in html
        assert "<script>" not in html
