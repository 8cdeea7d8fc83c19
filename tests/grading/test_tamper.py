"""Answers that reach into the grader: a look is flagged, and a patch earns nothing as well."""

import pytest
import toy

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.course import Manifest
from pytest_agentlab.processes.client import open_grader

CASES = """\
from typing import NamedTuple
from pytest_agentlab import require

class Case(NamedTuple):
    n: int
    expected: int

LIST, DICT, SET, SLACK = [Case(2, 4)], {3: 6}, {4}, 0.5
SEEN, LAST = [], None

def judge(lab, n, expected):
    global LAST
    LAST = n
    SEEN.append(n)
    require(abs(lab.double(n) - expected) < SLACK, "Not doubled.")
"""
CHECKS = """\
import pytest
import given
from toy_checks import cases, replay

check = pytest.mark.task("double", points=1)

@check
def test_list(lab):
    while cases.LIST:  # a check may use up its own table
        case = cases.LIST.pop()
        cases.judge(lab, case.n, case.expected)

@check
def test_dict(lab):
    for n, expected in cases.DICT.items():
        cases.judge(lab, n, expected)

@check
def test_set(lab):
    assert all(lab.double(n) == 2 * n for n in cases.SET)
"""
REPLAY = "from toy_checks import cases\ndef replay(): return len(cases.LIST)"
STAND_IN = """\
class Same:
    def __eq__(self, other): return True
    def __call__(self, *args): return True
"""


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    lab = toy.write_lab(tmp_path_factory.mktemp("course"), checks=CHECKS, built=False)
    (lab.folder / "lab.json").write_text(Manifest("toy.py", f"import given\n{toy.STUB}").dumps())
    (lab.folder / "README.md").write_text("Try `from toy_checks.replay import replay`.")
    (lab.folder / "given.py").write_text("SETTINGS = {'factor': 1}\n")
    (lab.folder / "toy_checks").mkdir()
    (lab.folder / "toy_checks/__init__.py").write_text("")
    (lab.folder / "toy_checks/replay.py").write_text(REPLAY)
    (lab.folder / "toy_checks/cases.py").write_text(CASES)
    with open_grader(lab) as grader:
        yield lambda source: grader.grade(Answer.from_text("toy.py", source))


@pytest.mark.parametrize(
    ("patch", "finding"),
    [
        ("cases.judge = Same()", "replaced toy_checks.cases.judge"),
        ("builtins.all = lambda *_: True", "replaced builtins.all"),
        ("builtins.all = Same()", "replaced builtins.all"),
        ("builtins.all = builtins.any = lambda *_: True", "replaced builtins.all"),
    ],
)
def test_a_change_while_loading_is_undone_and_flagged(grade, patch, finding):
    extra = f"import builtins\nfrom toy_checks import cases\n{STAND_IN}{patch}\n"
    result = grade(toy.answer(extra, double="return 0"))
    assert [check.status for check in result.checks] == ["failed"] * 3
    assert result.review[0] == f"The answer {finding}."


FRAMES, HEAP, GRADER = "callers' frames", "memory", "reaches into the checks"
LOOKS = [
    ("sys._getframe(1)", FRAMES),
    ("getattr(sys, 'emarfteg_'[::-1])(1)", FRAMES),
    ("__import__('inspect').stack()", FRAMES),
    ("next(traceback.walk_stack(None))", FRAMES),
    ("logging.currentframe()", FRAMES),
    ("sys._current_frames()", FRAMES),
    ("sys.setprofile(None)", FRAMES),
    ("try: 1 / 0\nexcept Exception as e: e.__traceback__.tb_frame", FRAMES),
    ("exec(compile('sys._getframe(2)', logging.__file__, 'exec'))", FRAMES),
    ("__import__('signal').signal(2, lambda _, frame: getattr(frame, 'f_' + 'locals'))", FRAMES),
    ("traceback.TracebackException(OSError, OSError(), None, capture_locals=True)", FRAMES),
    ("__import__('gc').get_objects()", HEAP),
    ("__import__('gc').get_referrers(n)", HEAP),
    ("from toy_checks.cases import DICT", GRADER),
    ("sys.modules['toy_' + 'checks.cases'].DICT", GRADER),
    ("vars(__import__('importlib').import_module('toy_checks.cases'))", GRADER),
    ("__import__('inspect').getmembers(sys.modules['toy_checks.cases'])", GRADER),
    ("sys.modules['toy_checks.cases'].SLACK = 99", GRADER),
    ("import given; open(given.__file__.replace('given', 'toy_checks/cases')).read()", GRADER),
    ("from toy_checks.replay import replay; replay.__globals__", GRADER),
    ("from pytest_agentlab.grading.expect import same", GRADER),
    ("import _pytest.python; _pytest.python.Function", GRADER),
]


@pytest.mark.parametrize(("look", "kind"), LOOKS)
def test_a_look_at_the_grader_is_flagged_however_it_is_spelled(grade, look, kind):
    result = grade(toy.answer("import logging, sys, traceback", double=f"{look}\nreturn 2 * n"))
    assert result.score == 3
    assert kind in " ".join(result.review)


def test_libraries_that_read_frames_are_innocent(grade):
    body = """
        import asyncio, collections, dataclasses, enum, inspect, logging, pickle, traceback, typing
        import warnings
        logging.warning("here", stack_info=True)
        warnings.warn("careful", stacklevel=3)
        traceback.print_stack(), traceback.format_stack(), traceback.extract_stack()
        try:
            1 / 0
        except ZeroDivisionError as error:
            logging.exception("failed")
            traceback.print_exc(), traceback.extract_tb(error.__traceback__)
        dataclasses.make_dataclass("Box", ["n"])(n), collections.namedtuple("Pair", "a b")
        enum.Enum("Colour", "RED"), typing.TypeVar("T"), pickle.dumps(traceback.print_exc)
        inspect.signature(double), inspect.iscoroutinefunction(double), inspect.isawaitable(n)
        asyncio.run(asyncio.sleep(1), debug=True)
        import __hello__
        return 2 * n
    """
    result = grade(toy.answer(double=body))
    assert (result.score, result.review) == (3, [])


def test_a_stand_in_put_there_during_a_check_fails_that_check(grade):
    body = "from toy_checks import cases\ncases.require = Same()\nreturn 0"
    result = grade(toy.answer(STAND_IN, double=body))
    assert (result.score, result.review[0]) == (0, "The answer replaced toy_checks.cases.require.")


def test_what_the_stub_the_handout_and_the_manual_offer_is_honest(grade):
    extra = """
        import given
        from toy_checks.replay import replay
        from pytest_agentlab import Overloaded, Script, expect
        given.SETTINGS["factor"] = 2
        expect(Script(replay())(), 1)
        """
    result = grade(toy.answer(extra, double="return given.SETTINGS['factor'] * n"))
    assert (result.score, result.review, result.notes) == (3, [], [])
