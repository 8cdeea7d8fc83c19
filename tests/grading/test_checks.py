"""Checks as instructors write them: markers, fixtures, properties, and checks that are broken."""

import enum
import textwrap
from dataclasses import dataclass
from unittest.mock import ANY

import pytest
import toy

from pytest_agentlab import expect, require
from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.grading.expect import show
from pytest_agentlab.processes.client import open_grader

HEADER = """\
import asyncio, logging, random, time
import pytest, pytest_asyncio
from hypothesis import assume, example, given, settings, strategies as st
from pytest_agentlab import described, expect
check = pytest.mark.task("double", points=1)
"""


@pytest.fixture
def grade(tmp_path_factory):
    def grade(checks, source=toy.SOLUTION, seed=0, built=True):
        course = tmp_path_factory.mktemp("course")
        lab = toy.write_lab(course, checks=HEADER + textwrap.dedent(checks), built=built)
        with open_grader(lab, seed) as grader:
            return grader.grade(Answer.from_text("toy.py", source))

    return grade


@pytest.mark.parametrize(
    ("marker", "problem"),
    [
        ("task", "needs the task's name"),
        ("task(5, points=5)", "needs the task's name"),
        ("task('double', 5)", "needs the task's name"),
        ("task('double')", "needs points"),
        ("task('double', points=2.5)", "whole number"),
        ("task('double', points=-1)", "whole number"),
        ("task('double', points=True)", "whole number"),
        ("task('double', pts=5)", "has no option 'pts'"),
        ("task('double', points=5, hint=['a'])", "hint to be text"),
        ("task('double', points=5, timeout=0)", "positive number"),
        ("task('double', points=5)\n@check", "given twice"),
        ("task('double', points=5)\n@pytest.mark.usefixtures('subtests')", "use parametrize"),
    ],
)
def test_a_malformed_marker_is_one_line_with_its_place(grade, marker, problem):
    with pytest.raises(InputError, match=r"^labs/01_toy/test_toy.py:6: [^\n]*$") as error:
        grade(f"@pytest.mark.{marker}\ndef test_it(lab): pass")
    assert problem in str(error.value)


def test_a_file_of_checks_that_does_not_import_is_named(grade):
    with pytest.raises(InputError, match="test_toy.py cannot be loaded: NameError"):
        grade("oops")


def test_pytests_own_fixtures_and_styles_work(grade):
    result = grade("""
        @pytest.fixture(scope="module")
        def shared(tmp_path_factory):
            yield tmp_path_factory.mktemp("shared")

        @pytest_asyncio.fixture
        async def loop():
            return asyncio.get_running_loop()

        @check
        def test_builtins(lab, capsys, caplog, monkeypatch, tmp_path, shared, script):
            print("said")
            logging.warning("logged")
            monkeypatch.setenv("X", "1")
            with pytest.raises(TypeError):
                lab.double(None)
            assert (capsys.readouterr().out, caplog.messages) == ("said\\n", ["logged"])
            assert script("a")() == "a"

        @check
        @pytest.mark.asyncio
        async def test_async_fixture(loop, clock):
            await asyncio.sleep(60)
            assert loop is asyncio.get_running_loop() and clock.elapsed == 60

        class TestGroup:
            @check
            @settings(max_examples=5)
            @given(st.integers())
            def test_method(self, lab, n):
                expect(lab.double(n), n + n)

        @check
        @settings(max_examples=5)
        @given(seconds=st.integers(1, 100))
        async def test_each_example_has_a_fresh_clock(clock, seconds):
            await asyncio.sleep(seconds)
            assert clock.sleeps == [seconds]

        @check
        @settings(max_examples=5)
        @given(data=st.data(), n=st.integers())
        def test_interactive(lab, data, n):
            expect(lab.double(m := data.draw(st.integers())), m + m)

        @check
        @settings(max_examples=5)
        @given(n=st.integers())
        def test_assume(n):
            assume(n > 0)
            assert n > 0

        @pytest.mark.task("double", points=1, real_time=True)
        def test_real_time(clock, record_property):
            time.sleep(0.001)
            record_property("note", "beside the grade")
            assert clock.elapsed == 0
    """)
    assert [(c.status, c.message) for c in result.checks] == [("passed", "")] * 7
    assert result.checks[-1].note == "beside the grade"


@pytest.mark.parametrize(
    ("before", "mark"),
    [
        ("@pytest.fixture(autouse=True)\ndef ready(): done.append(1)", ""),
        ("@pytest.fixture\ndef ready(): done.append(1)", "@pytest.mark.usefixtures('ready')"),
        ("@pytest.fixture\ndef clock(): done.append(1)", ""),
        ("def setup_function(): done.append(1)", ""),
        ("def setup_module(): done.append(1)", ""),
    ],
)
def test_a_check_with_only_our_fixtures_still_gets_its_set_up(grade, before, mark):
    test = "@check\ndef test_it(lab, clock):\n    assert lab.double(len(done)) == 2\n"
    assert grade(f"done = []\n{before}\n{mark}\n{test}").score == 1


def test_a_class_is_torn_down_before_the_check_after_it(grade):
    checks = """
        held = []

        class TestFirst:
            def setup_class(cls): held.append(1)
            def teardown_class(cls): held.clear()

            @check
            def test_inside(self, lab): assert lab.double(len(held)) == 2

        @check
        def test_after(lab): assert lab.double(len(held)) == 0
    """
    assert grade(checks).score == 2


def test_a_courses_own_wrapper_goes_round_every_call(tmp_path):
    (tmp_path / "conftest.py").write_text(
        "def pytest_pyfunc_call(pyfuncitem):\n    pyfuncitem.module.seen.append(1)\n"
    )
    checks = "seen = []\n@check\ndef test_it(lab):\n    assert lab.double(len(seen)) == 2\n"
    with open_grader(toy.write_lab(tmp_path, checks=HEADER + checks)) as grader:
        assert grader.grade(Answer.from_text("toy.py", toy.SOLUTION)).score == 1


def test_a_helper_may_assume_and_a_wide_fixture_may_patch(grade):
    result = grade("""
        def positive(n):
            assume(n > 0)

        @pytest.fixture(scope="module")
        def typed():
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr("builtins.input", lambda: "2")
                yield

        @check
        @given(n=st.integers(-3, 3))
        def test_it(lab, typed, n):
            positive(n)
            assert n > 0 and lab.double(int(input())) == 4
    """)
    assert (result.score, result.review) == (1, [])


@pytest.mark.parametrize(
    ("call", "status"),
    [
        ("note(n)", "passed"),
        ("event('drawn')", "passed"),
        ("assume(n % 2)", "passed"),
        ("assume(False)", "error"),
        ("note(n); assert n < 5", "failed"),
        ("assume(n % 2); assert n < 5", "failed"),
    ],
)
def test_hypothesis_calls_act_in_a_helper_as_in_the_check_itself(grade, call, status):
    result = grade(f"""
        from hypothesis import event, note
        def helper(n): {call}

        @check
        @given(n=st.integers(0, 99))
        def test_in_helper(lab, n): helper(n)

        @check
        @given(n=st.integers(0, 99))
        def test_itself(lab, n): {call}
    """)
    assert [check.status for check in result.checks] == [status, status]


def test_explicit_and_interactive_examples_can_fail(grade):
    checks = """
        @check
        @example(n=123456789)
        @given(n=st.integers(0, 3))
        def test_explicit(lab, n):
            expect(lab.double(n), n + n)

        @check
        @given(data=st.data())
        def test_interactive(lab, data):
            expect(lab.double(n := data.draw(st.integers(10, 20))), n + n)
    """
    result = grade(checks, toy.answer(double="return 2 * n if n < 5 else 0"))
    assert [check.status for check in result.checks] == ["failed", "failed"]
    assert "double(123456789)" in result.checks[0].message


def test_examples_and_random_follow_the_seed_and_nothing_else(grade):
    checks = """
        seen = []

        @check
        @settings(max_examples=60)
        @given(n=st.integers())
        def test_record(record_property, n):
            seen.append((n, random.random()))

        @check
        def test_tell(record_property):
            record_property("note", f"{len(seen)} {hash(tuple(seen))}")
    """
    constants = toy.answer(f"MAGIC = {list(range(1000, 99999, 777))}")
    first = grade(checks).checks[1].note
    assert first.startswith("60 ")
    assert (
        grade(checks + f"\n        MAGIC = {list(range(500, 9999, 77))}", constants).checks[1].note
        == first
    )
    assert grade(checks, seed=1).checks[1].note != first


def test_a_broken_or_skipped_check_is_our_error_and_earns_nothing(grade):
    result = grade("""
        @check
        def test_typo(lab):
            expect(lab.double(1), tow)

        @check
        def test_no_fixture(lab, nonesuch): pass

        @check
        def test_skips(lab):
            pytest.skip("git is not installed")

        @check
        @pytest.mark.skipif(True, reason="needs POSIX")
        def test_marked(lab): pass
    """)
    assert ({c.status for c in result.checks}, result.score, result.max_score) == ({"error"}, 0, 4)
    causes = ["test_toy.py, line 9), not your code", "nonesuch", "git is not", "needs POSIX"]
    assert all(cause in check.message for cause, check in zip(causes, result.checks, strict=True))


def test_a_check_that_trips_over_the_answers_value_is_a_failure(grade):
    checks = "@check\ndef test_it(lab):\n    assert lab.double(2).bit_length() == 3"
    (check,) = grade(checks, toy.answer(double="2 * n")).checks
    assert check.status == "failed"
    assert "double(2)" in check.message


def test_a_described_case_is_the_input_when_the_answer_raises(grade):
    checks = "@check\ndef test_it(lab):\n    with described('a small number'): lab.double(2)"
    (check,) = grade(checks, toy.answer(double="return n / 0")).checks
    assert "ZeroDivisionError" in check.message
    assert "Input:     a small number" in check.message


@pytest.mark.parametrize("blames", [True, False])
def test_a_check_can_say_that_the_return_is_not_to_blame(grade, blames):
    checks = f"""
        from pytest_agentlab.grading.expect import Mismatch
        @check
        def test_it(lab):
            lab.double(2)
            failure = Mismatch("It was slow.", "", "", "", "")
            failure.blames_return = {blames}
            raise failure
    """
    (check,) = grade(checks).checks
    assert check.status == "failed"
    assert ("Your code:" in check.message, check.line is not None) == (blames, blames)


def test_a_plain_assert_shows_the_values_and_nothing_of_ours(grade):
    checks = "@check\ndef test_it(lab):\n    assert lab.double(3) == 6"
    (check,) = grade(checks, toy.answer(double="return n * n")).checks
    assert check.message.splitlines()[0] == "assert 9 == 6"
    assert "double(3)" in check.message
    assert "agentlab" not in check.message
    assert "0x" not in check.message


def test_a_lab_that_was_never_built_is_graded_too(grade):
    results = [
        grade(toy.CHECKS, source, built=False)
        for source in (toy.STUB, toy.SOLUTION, toy.SOLUTION.replace("def is_even", "def even"))
    ]
    assert [task.status for task in results[0].tasks] == ["todo", "todo", "todo", "blocked"]
    assert [result.score for result in results] == [0, 100, 70]
    assert "does not define is_even" in results[2].tasks[1].checks[0].message


def test_a_hidden_check_imports_a_helper_beside_it(tmp_path):
    lab = toy.write_lab(tmp_path)
    (lab.solution_folder / "far_cases.py").write_text("FAR = 10**9")
    check = "@check\ndef test_far(lab): expect(lab.double(FAR), FAR + FAR)\n"
    (lab.solution_folder / "test_far.py").write_text(f"{HEADER}from far_cases import FAR\n{check}")
    with open_grader(lab, hidden=True) as grader:
        assert grader.grade(Answer.from_text("toy.py", toy.SOLUTION)).score == 101


class Colour(enum.Enum):
    RED = "red"


@dataclass
class Box:
    value: object


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        (None, False),
        (1, True),
        (2, 2.0),
        ("red", Colour.RED),
        (ANY, "x"),
        ([ANY], ["x"]),
        ((1,), [1]),
        ([1], [1, 2]),
        ({"a": 0}, {"a": False}),
        ({1: "a"}, {True: "a"}),
        ({1}, {True}),
        (Box(0), Box(False)),
    ],
)
def test_expect_compares_types_as_well_as_values(got, expected):
    expect(expected, expected)
    with pytest.raises(AssertionError, match="Expected"):
        expect(got, expected)


def test_an_error_is_shown_with_its_status():
    error = ValueError("no")
    error.status_code = "n/a"
    assert show(error) == "ValueError('no') with status_code='n/a'"


def test_require_says_what_it_was_given():
    require(True, "never shown")
    with pytest.raises(AssertionError) as error:
        require(False, "Too slow.", input="3 failures", expected="under 8 s", got=Colour.RED)
    assert str(error.value) == "Too slow.\nInput: 3 failures\nExpected: under 8 s\nGot: Colour.RED"
