"""`agentlab audit` passes a fair lab, and names the gap in each kind of unfair one."""

import re

import pytest
from authoring_kit import CHECKS, HIDDEN, SOLUTION, agentlab, edit, write, write_course

ANSWERS = {
    "right/table.py": '"""Looks it up."""\ndef postage(total):\n    return [5, 0][total > 49]\n',
    "wrong/strict.py": '"""Charges at 50."""\nBREAKS = "postage"\nREPLACE = {">=": ">"}\n',
}
SURVIVOR = """\
A mutant of postage (shop.py, line 13) survives:
    -     return 0 if total >= _FREE_FROM else 5
    +     return 0 if total > _FREE_FROM else 5
"""


@pytest.fixture
def course(tmp_path):
    write(write_course(tmp_path) / "solutions/01_shop", ANSWERS)
    return tmp_path


def change_checks(course, old, new):
    edit(course / "labs/01_shop/test_shop.py", old, new)


def add_answer(course, name, text):
    write(course / "solutions/01_shop", {name: '"""Differs."""\n' + text})


def gaps(course, *options):
    done = agentlab(course, "audit", "--jobs=1", *options)
    assert done.exit_code == 1, done.output
    return done.output


def test_a_fair_lab_passes(course):
    done = agentlab(course, "audit", "--jobs=1")
    assert done.output == (
        "01_shop\n"
        "  ok   tasks          2 with a TODO, a section and three hints\n"
        "  ok   stub           earns 0\n"
        "  ok   solution       earns 100 of 100\n"
        "  ok   lazy answers   10 earn nothing\n"
        "  ok   right answers  1 earn full marks\n"
        "  ok   wrong answers  1 lose points in their own task and no other\n"
        "  -    rules          none numbered in README.md\n"
        "  ok   mutants        12: 12 killed, 0 recorded as equivalent\n"
        "  -    additions      none\n"
        "  ok   seeds          3 give the same verdicts\n"
        "\nThe audit found no gap.\n"
    )
    assert done.exit_code == 0


def test_a_weakened_check_fails_the_audit_which_names_the_gap(course):
    change_checks(course, "    expect(lab.postage(50), 0)\n", "")
    screen = gaps(course, "--task=postage", "--seeds=1")
    assert "wrong/strict.py loses no points in postage" in screen
    assert SURVIVOR in screen


def test_a_survivor_can_be_recorded_until_the_record_is_untrue(course):
    change_checks(course, "    expect(lab.postage(50), 0)\n", "")
    part = ["--task=postage", "--only=mutants"]
    records = re.findall(r"\[\[mutant\]\].*?why = ", gaps(course, *part), re.DOTALL)
    text = "".join(f'{record}"The handout leaves 50 open."\n' for record in records)
    write(course, {"solutions/01_shop/equivalent.toml": text})
    done = agentlab(course, "audit", *part)
    assert (done.exit_code, "7 killed, 2 recorded as equivalent" in done.output) == (0, True)

    write(course, {"labs/01_shop/test_shop.py": CHECKS})
    edit(course / "solutions/01_shop/shop.py", "total >= _FREE_FROM", "_FREE_FROM <= total")
    screen = gaps(course, *part)
    assert "_FREE_FROM (shop.py, line 6) is recorded as equivalent, but loses points" in screen
    assert "records a mutant of postage that no longer exists" in screen


def test_a_one_sided_check_pays_a_constant(course):
    change_checks(course, "    expect(lab.postage(49), 5)\n", "")
    assert "`return 0` for postage earns 60" in gaps(course, "--task=postage", "--only=lazy")


def test_a_check_that_asks_nothing_of_the_answer_pays_the_stub(course):
    free = '@pytest.mark.task("Till2", points=5)\ndef test_free(lab):\n    """Loads."""\n'
    write(course, {"labs/01_shop/test_shop.py": CHECKS + free})
    screen = gaps(course, "--only=right")
    assert "The stub earns 5" in screen
    assert "Till2 has no TODO" in screen
    assert "Till2 has no section in README.md" in screen


def test_a_check_that_fits_only_the_solution_fails_a_right_answer(course):
    change_checks(
        course,
        "lab.postage(49), 5",
        "lab.postage(49), 5 * ('_FREE_FROM' in lab.postage.__code__.co_names)",
    )
    assert "right/table.py fails postage" in gaps(course, "-k", "table")


def test_one_mistake_may_not_cost_twice(course):
    change_checks(
        course,
        "    till = lab.Till()\n",
        "    till = lab.Till()\n    assert lab.postage(50) == 0\n",
    )
    assert "wrong/strict.py also fails Till" in gaps(course, "--only=wrong")


def test_a_crashing_check_catches_nothing(course):
    change_checks(course, "expect(lab.postage(50), 0)", "lab.postage(50) and pytest.skip('Oops.')")
    screen = gaps(course, "--task=postage", "--only=wrong", "--only=mutants")
    assert "A check cannot judge wrong/strict.py" in screen
    assert "A check cannot judge a mutant of postage" in screen


def test_an_unscored_check_kills_no_mutant_and_hides_no_scored_one(course):
    unscored = '@pytest.mark.task("postage", points=0)\ndef test_first(lab):\n'
    unscored += "    expect([lab.postage(49), lab.postage(50)], [5, 0])\n"
    change_checks(course, "    expect(lab.postage(50), 0)\n", "")
    change_checks(course, "import expect\n", "import expect\n" + unscored)
    screen = gaps(course, "--task=postage", "--only=mutants")
    assert "7 killed, 0 recorded as equivalent, 2 unexplained" in screen


def test_a_verdict_that_depends_on_the_seed_is_a_gap(course):
    # The check tries 50 only while `random` gives what it gave on the first run.
    luck = f"""\
    import pathlib, random
    draw, first = str(random.random()), pathlib.Path({str(course / "first")!r})
    first.exists() or first.write_text(draw)
    expect(lab.postage(50 if first.read_text() == draw else 51), 0)
"""
    change_checks(course, "    expect(lab.postage(50), 0)\n", luck)
    screen = gaps(course, "--only=wrong", "--seeds=2")
    assert "ok   wrong answers" in screen
    assert "Under seed 1, wrong/strict.py loses no points in postage" in screen


def test_badly_written_answers_are_gaps_and_the_rest_is_still_audited(course):
    add_answer(course, "wrong/nameless.py", "REPLACE = {'>=': '>'}")
    add_answer(course, "wrong/typo.py", "BREAKS = 'postage'\nREPLACE = {'if total': 'if totl'}")
    add_answer(course, "wrong/unloadable.py", "BREAKS = 'postage'\n_FREE_FROM = 1 / 0")
    add_answer(course, "right/misfiled.py", "BREAKS = 'postage'\nREPLACE = {'>=': '>'}")
    screen = gaps(course, "--only=wrong", "--only=right", "--verbose")
    assert "nameless.py: BREAKS must name one of: postage, Till" in screen
    assert "wrong/typo.py fails only because of a name it lacks" in screen
    assert "wrong/unloadable.py does not load cleanly" in screen
    assert "misfiled.py: a right answer has no BREAKS" in screen
    assert re.search(r"wrong/strict.py is told:\n(    .*\n)*    Hint: Which side", screen)


def test_a_failing_solution_a_missing_hint_and_an_old_stub_are_gaps(course):
    edit(course / "solutions/01_shop/shop.py", "else 5", "else 6")
    edit(course / "solutions/01_shop/shop.py", "A shop.", "A store.")
    handout = course / "labs/01_shop/README.md"
    handout.write_text(handout.read_text().replace("Hint 3", "Why?", 1))
    screen = gaps(course)
    assert "the solution fails postage" in screen
    assert "postage needs 3 folded hints in README.md, and has 2." in screen
    assert "out of date; run `agentlab build`" in screen


def test_a_filter_that_selects_nothing_is_no_pass(course):
    assert "01_shop has no task 'post'; it has: postage, Till" in gaps(course, "--task=post")
    assert "no right or wrong answer with 'absent'" in gaps(course, "-k", "absent")


def test_hidden_checks_are_audited(tmp_path):
    course = write_course(tmp_path, hidden=HIDDEN)
    add_answer(
        course, "wrong/big.py", "BREAKS = 'postage'\nREPLACE = {'if total': 'if 999 > total'}"
    )
    done = agentlab(course, "audit", "--only=wrong")
    assert done.exit_code == 0, done.output
    assert "earns 125 of 125, 25 of them hidden" in done.output


def test_promises_share_one_todo_and_a_wrong_answer_names_all_that_it_breaks(tmp_path):
    checks = CHECKS.replace('"Till"', '"adds_up"') + (
        '@pytest.mark.task("waits", points=10)\nasync def test_waits(lab, clock):\n'
        "    await lab.Till().take(4)\n    expect(clock.elapsed, 4.0)\n"
    )
    course = write_course(tmp_path, checks=checks, tasks=["postage", "adds_up", "waits"])
    hasty = "REPLACE = {'sleep(amount)': 'sleep(0)'}\nBREAKS = "
    add_answer(course, "wrong/hasty.py", hasty + "['adds_up', 'waits']")
    done = agentlab(course, "audit", "--task=adds_up", "--task=waits", "--seeds=1", "--jobs=1")
    assert done.exit_code == 0, done.output
    assert "5: 5 killed" in done.output
    add_answer(course, "wrong/hasty.py", hasty + "'waits'")
    assert "wrong/hasty.py also fails adds_up" in gaps(course, "--only=wrong")


@pytest.mark.slow
def test_several_cores_find_what_one_does(tmp_path):
    many = SOLUTION.replace("= 50", f"= max({', '.join(map(str, range(3, 50, 4)))}, 50)")
    course = write_course(tmp_path, solution=many)
    alone, together = (agentlab(course, "audit", f"--jobs={jobs}").output for jobs in (1, 2))
    assert int(re.search(r"mutants +(\d+)", alone)[1]) > 40
    assert together == alone


def test_a_broken_lab_does_not_stop_the_next(course):
    write_course(course, "02_store")
    edit(course / "solutions/01_shop/shop.py", "= 50\n# END SOLUTION", "= 50")
    screen = gaps(course, "--only=right")
    assert "shop.py, line 5: `# BEGIN SOLUTION` is not closed" in screen
    assert "02_store\n  ok" in screen
