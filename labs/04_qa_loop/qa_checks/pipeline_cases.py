"""The runs of run_pipeline that each check plays."""

import random
from itertools import combinations
from string import ascii_lowercase

from pytest_agentlab.strategies import lookalikes, texts
from qa_checks.pipelines import Job, Run
from qa_checks.sessions import DAY, ERRORS, slowness
from qa_checks.wording import brief

SLOW_CLIENTS = [{"close_seconds": 3}, {"open_seconds": 3}]


def jobs(*files, seconds=10):
    return [Job(f"s{n}", names, seconds) for n, names in enumerate(files, 1)]


def apart(count, seconds=10):
    """Subtasks that share no file."""
    return jobs(*(f"f{n}" for n in range(count)), seconds=seconds)


def mixtures(lab, clock, count=6):
    """Stages of mixed files and lengths. The seed is fixed, so that every run has the same ones."""
    draw = random.Random(4)
    for _ in range(count):
        stage = [
            Job(f"s{n}", " ".join(draw.sample("abcde", draw.randint(0, 2))), draw.choice([3, 5, 9]))
            for n in range(1, draw.randint(4, 8))
        ]
        yield Run(lab, clock, [stage], draw.randint(2, 4))


def stages(lab, clock):
    first, last = [Job("s1", "a", 20), Job("s2", "b")], [Job("s4", "c")]
    yield Run(lab, clock, [[], first, [], [Job("s3", "d")], last, []])
    yield Run(lab, clock, [])
    yield Run(lab, clock, [[job] for job in apart(105, seconds=0.1)])
    for options in SLOW_CLIENTS:
        yield Run(lab, clock, [first, last], None, slowness(options), **options)
    yield Run(lab, clock, [[Job("s1", "a", DAY)], last])


def prompts(lab, clock):
    for text in texts("Do", empty=False):
        about = f"make_prompt gives texts like {brief(text)}"
        yield Run(lab, clock, [apart(2, seconds=1), [Job("s3", "", 1)]], None, about, text)


def results(lab, clock):
    for said in [*texts("Done."), "Error: the old test failed, and now it passes"]:
        yield Run(lab, clock, [[Job("s1", "a", 1, says=said)], [Job("s2", "a", 1)]])
    yield Run(lab, clock, [[Job("s2", "a", 5), Job("s3", "b", 1), Job("s1", "c", 3)]])
    names = ["Task", *lookalikes("Task"), "", "任务"]
    yield Run(lab, clock, [[Job(name, "", 1) for name in names]], len(names))
    yield Run(lab, clock, [apart(105, seconds=1)], 105)


def fan_outs(lab, clock):
    yield Run(lab, clock, [apart(3), [Job("s4"), Job("s5"), Job("s6", "a")]])
    yield Run(lab, clock, [jobs("a.py", "a.py.bak", "data.py")])
    yield Run(lab, clock, [jobs("x/a.py", "y/a.py", "x/b.py")])
    yield Run(lab, clock, [jobs("a.py", "a.md", "a_test.py")])
    yield Run(lab, clock, [apart(3)], None, slowness(SLOW_CLIENTS[1]), **SLOW_CLIENTS[1])


def limits(lab, clock):
    for limit in (None, 1, 2, 5):
        yield Run(lab, clock, [apart(7, seconds=3)], limit)
        yield Run(lab, clock, [[Job("s0", "", 3)], jobs(*[""] * 7, seconds=3)], limit)
    yield Run(lab, clock, [apart(67, seconds=3)], 66)
    for options in SLOW_CLIENTS:
        yield Run(lab, clock, [apart(5, seconds=3)], 2, slowness(options), **options)


def shared_files(lab, clock):
    many = " ".join(f"f{n}" for n in range(120))
    for files in [("a", "a", "b"), ("a b", "c b", "d"), ("a", "c", "a c"), ("a b", "a", "b")]:
        yield Run(lab, clock, [jobs(*files)])
    for name in ("f0", "f119", "f99"):
        yield Run(lab, clock, [jobs(many, name)])
    yield Run(lab, clock, [jobs("a", "a", "a", "a", seconds=3)], 4)
    yield Run(lab, clock, [[Job("s0", "a")], jobs("a", "a")])
    chain = [Job("s1", "a"), Job("s2", "b", 30), Job("s3", "a b"), Job("s4", "b"), Job("s5", "a")]
    yield Run(lab, clock, [chain], 5)
    for options in SLOW_CLIENTS:
        yield Run(lab, clock, [jobs("a", "a")], None, slowness(options), **options)
    yield from mixtures(lab, clock)


def _unordered_pair():
    """Two files that a set gives back in an order that depends on which was added first.

    The pair differs with each start of Python. Finding it gives locks that are taken in a set's
    order the same verdict every time.
    """
    for x, y in combinations(ascii_lowercase, 2):
        forwards, backwards = [f"{x}.py", f"{y}.py"], [f"{y}.py", f"{x}.py"]
        if list(set(forwards)) != list(set(backwards)):
            return x, y
    return "ab"


def deadlocks(lab, clock):
    yield Run(lab, clock, [jobs("a a")])
    yield Run(lab, clock, [jobs("a b a", "b", "a a")])
    for x, y in ("ab", _unordered_pair()):
        for limit in (4, 1):
            yield Run(lab, clock, [jobs(x, y, f"{x} {y}", f"{y} {x}", seconds=3)], limit)
    yield Run(lab, clock, [jobs("a", "b", "c", "a b", "b c", "c a", seconds=3)], 6)
    yield Run(lab, clock, [jobs("App.py", "app.py", "App.py app.py", "app.py App.py")], 4)


def queues(lab, clock):
    yield Run(lab, clock, [[Job("s1", "a", 50), Job("s2", "b"), Job("s3", "c"), Job("s4", "d")]], 2)
    yield Run(lab, clock, [jobs("a", "a", "a", "b")], 2)
    yield Run(lab, clock, [[Job("s1", "a", 50), Job("s2", "a"), Job("s3", "b"), Job("s4", "c")]], 2)
    uneven = [Job("s1", "a", 3.3), Job("s2", "a", 4.1), Job("s3", "a", 7.7), Job("s4", "", 2.2)]
    yield Run(lab, clock, [uneven, [Job("s5", "a", 2)]], 1)
    # At first only two can start, and later three. An answer may take them from either end.
    widening = [Job("s1", "b c", 5), Job("s2", "a"), Job("s3", "b", 20), Job("s4", "c", 20)]
    widening.append(Job("s5", "a"))
    for stage in (widening, widening[::-1]):
        yield Run(lab, clock, [stage])
    yield Run(lab, clock, [jobs(*"a" * 12, "b", seconds=1.5)], 2)
    yield from mixtures(lab, clock)


def failures(lab, clock):
    for fault in ("stream", "result", "silence"):
        stage = [Job("s2", "a", 5, fault), Job("s3", "b", 20), Job("s4", "a"), Job("s5", "c")]
        yield Run(lab, clock, [[Job("s1")], stage, [], [Job("s6")]], 2)
    for place in range(3):
        stage = [Job(f"s{n}", "", 3 + n, "stream" if n == place else None) for n in range(3)]
        yield Run(lab, clock, [stage, [Job("s3")]])
    both = [Job("s1", "a"), Job("s2", "b", 5, "stream"), Job("s3", "c", 20, "stream"), Job("s4")]
    yield Run(lab, clock, [both, [Job("s5")]])
    for error in ERRORS:
        stage, about = [Job("s1", "a", 1, "stream")], f"it raises {type(error).__name__}"
        yield Run(lab, clock, [stage, [Job("s2")]], None, about, error=error)
