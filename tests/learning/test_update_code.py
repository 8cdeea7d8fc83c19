"""Carrying a stub's changes into a learner's code."""

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from pytest_agentlab.learning.update.code import Unsure, merge

OLD = '''\
"""A lab."""

import math
import re

# How often to try.
LIMIT = 3


def given(n):
    """Given."""
    first = n + 1
    second = first * 2
    return max(second, LIMIT)


def task(n):
    """Double it."""
    # TODO
    raise NotImplementedError


class Box:
    size = 1

    def fill(self):
        """Fill it.

        To the top.
        """
        raise NotImplementedError
'''
TASK = "    # TODO\n    raise NotImplementedError\n"
# Any of the instructor's changes goes with any of the learner's.
FIXES = [
    ("Double it.", "Return twice `n`."),
    ("To the top.", "To the brim."),
    ("LIMIT = 3", "LIMIT = 4"),
    ("How often to try.", "The most attempts."),
    ("first = n + 1", "first = n + 2"),
    ("def task(n):", "def task(n: int, *, by=2):"),
    ("import math\n", "import math\nfrom os import path\n"),
    ("    size = 1\n", "    size = 1\n    lid = True\n"),
    ("\n\nclass Box", "\n\ndef extra():\n    raise NotImplementedError\n\n\nclass Box"),
]
WORK = [
    (TASK, "    return helper(n)  # 两倍\n"),
    ("        raise NotImplementedError\n", "        return 'full'\n"),
    ("import re\n", "import re\nimport sys\n"),
    ("\n\ndef given", "\n\ndef helper(n):\n    return 2 * n\n\n\ndef given"),
    ("    return max(second, LIMIT)", "    return max(second, LIMIT)  # why max?"),
]


def edited(*changes):
    text = OLD
    for old, new in changes:
        assert old in text
        text = text.replace(old, new, 1)
    return text


def merged(new, own):
    return merge([OLD], [new], [own]).cells[0]


@seed(1)
@settings(max_examples=40, database=None, deadline=None)
@given(*(st.lists(st.sampled_from(each), unique=True) for each in (FIXES, WORK)))
def test_the_result_has_the_changes_of_both_and_a_second_merge_changes_nothing(fixes, work):
    result = merged(edited(*fixes), edited(*work))
    assert result == edited(*work, *fixes)
    assert merged(edited(*fixes), result) == result


@pytest.mark.parametrize(
    ("fix", "work", "reason"),
    [
        (("LIMIT = 3", "LIMIT = 4"), ("LIMIT = 3", "LIMIT = 5"), "`LIMIT` has changed in lines"),
        (("n + 1", "n + 2"), ("n + 1", "n + 3"), "`given` has changed in lines"),
        (("task(n)", "task(x)"), (TASK, "    return 2 * n\n"), "no longer has the parameter `n`"),
        (
            ("LIMIT = 3", "LIMIT = 3\nSTEP = 1"),
            ("import re", "import re\nSTEP = 2"),
            "`STEP`, and so",
        ),
        (("Double it.", "Twice."), (TASK, "    return (\n"), "syntax error"),
        (("LIMIT = 3", "LIMIT = 4"), ("LIMIT = 3", "from mine import LIMIT"), "import your own"),
        (("LIMIT = 3", "LIMIT = given(1)"), WORK[0], "needs `given` above"),
    ],
)
def test_what_cannot_be_merged_for_certain_is_refused(fix, work, reason):
    with pytest.raises(Unsure, match=reason):
        merged(edited(fix), edited(work))


def test_what_the_stub_drops_goes_unless_the_learner_uses_it():
    new = edited(("import math\nimport re\n", ""))
    result = merged(new, edited((TASK, "    return math.prod([2, n])\n")))
    assert "import math" in result and "import re" not in result


def test_a_renamed_task_keeps_the_answer_and_says_so():
    result = merge([OLD], [edited(("def task", "def twice"))], [edited(WORK[0])])
    assert "return helper(n)" in result.cells[0] and "def twice" in result.cells[0]
    assert result.notes == ["kept your `task`, which the lab no longer hands out"]


def test_an_import_that_was_removed_as_unused_comes_back_when_it_is_needed():
    result = merged(edited(("n + 1", "math.ceil(n)")), edited(("import math\nimport re\n", "")))
    assert "import math" in result and "import re" not in result


def test_reformatted_given_code_takes_the_fix():
    result = merged(edited(FIXES[4]), edited(("n + 1", "(\n        n + 1\n    )")))
    assert result == edited(FIXES[4])


def test_a_docstring_fix_follows_the_learners_indentation():
    own = edited(WORK[0]).replace("    ", "\t")
    assert merged(edited(FIXES[0]), own) == edited(WORK[0], FIXES[0]).replace("    ", "\t")


def test_cells_keep_their_magics_and_a_broken_cell_stays():
    task = "def task(n):\n    '''{}'''\n    {}"
    old, new = (task.format(words, "raise NotImplementedError") for words in ("Old.", "New."))
    own = ["oops (", "%%time\n!ls\n" + task.format("Old.", "return n")]
    result = merge([old], [new, "def other(): ..."], own)
    assert result.cells == [own[0], own[1].replace("Old.", "New.")] and result.fresh == {1}
