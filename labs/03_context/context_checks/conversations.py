"""Cases for auto_compact.

The prompt's format is the answer's own. So the texts in a case are plain words, which no format
escapes, and each has a head and a tail found nowhere else, which show how much of it was sent.
"""

from typing import NamedTuple

from context_checks.blocks import assistant, call, result, text, user

ENGLISH, CHINESE = "the parser reads one line ", "解析器每次读取一行配置，"


class Case(NamedTuple):
    about: str
    task: dict
    turns: list  # each is a list of messages

    @property
    def messages(self):
        return [self.task, *(message for turn in self.turns for message in turn)]


def _piece(name, length, filler):
    return f"{name}BEGIN {(filler * (length // len(filler) + 1))[:length]} {name}END"


def conversation(about, sizes, filler=ENGLISH, task=200):
    """A number is a turn of text. A tuple is a tool turn: argument and result sizes, in pairs."""
    turns = []
    for number, size in enumerate(sizes, 1):
        name = f"T{number:03}"
        if isinstance(size, int):
            speaker = assistant if number % 2 else user
            turns.append([speaker(text(_piece(name, size, filler)))])
            continue
        calls, results = [], []
        for index, (argument, output) in enumerate(zip(size[::2], size[1::2], strict=True)):
            script = _piece(f"{name}c{index}", argument, filler)
            calls.append(call(f"{number}_{index}", "run", script=script))
            results.append(result(calls[-1], _piece(f"{name}r{index}", output, filler)))
        said = [text(_piece(f"{name}s", 10, filler))]
        remark = [text(_piece(f"{name}u", 10, filler))] if len(calls) > 1 else []
        asking = [calls, [*said, *calls], [*calls, *said]][number % 3]
        turns.append([assistant(*asking), user(*results, *remark)])
    return Case(about, user(text(_piece("TASK", task, filler))), turns)


_PLACEHOLDERS = "{turns} {history} {task} {} %s $task "
SHORT = conversation("a task and 5 short turns", [80, 60, (30, 90), (20, 50, 20, 70), 40])
TWO_BLOCKS = SHORT._replace(
    about="a task of two text blocks, and 5 short turns",
    task=user(*SHORT.task["content"], text(_piece("CRITERIA", 60, _PLACEHOLDERS))),
)
BARE = conversation("a task and no turns", [])
LONG = conversation("40 turns of about 3,000 characters", [3000, 3000, (100, 2900), 3000] * 10)
MANY = conversation("120 turns of 900 characters", [900] * 120)
NEARLY_FULL = conversation("6 turns of 11,000 characters, which all fit", [11_000] * 6)
BIG_TASK = conversation("a task of 30,000 characters, and 20 turns", [4000] * 20, task=30_000)
GAP = conversation(
    "4 short turns, one of 50,000 characters, and 5 of 8,000", [200] * 4 + [50_000] + [8000] * 5
)
TWO_FIT = conversation("4 turns of 30,000 characters", [30_000] * 4)
# The limit falls in a turn whose text comes before its calls, after them, or is missing.
BIG_CALLS = [
    conversation("14 turns, each a long tool call and a short result", [(9000, 20)] * 14),
    conversation("13 turns, each a long tool call and a short result", [(9000, 20)] * 13),
    conversation("9 turns, each two long tool calls and results", [(7000, 20, 7000, 20)] * 9),
    conversation("14 turns, each a short tool call and a long result", [(20, 9000)] * 14),
]
CHINESE_TURNS = conversation(
    "a task of 9,000 Chinese characters, and 30 turns of about 3,000",
    [3000, (1500, 1500)] * 15,
    CHINESE,
    task=9000,
)
CHINESE_SHORT = conversation("a task and 2 turns in Chinese", [50, (20, 40)], CHINESE)
GIANT = conversation("3 turns; the newest has 200,000 characters", [90, 90, (20, 200_000)])
OLD_GIANT = conversation("3 turns; the oldest has 200,000 characters", [200_000, 90, (20, 90)])
TINY = conversation("210 turns of a few words, which all fit", [1] * 210)
ONE_LONG = [
    conversation(f"a turn with {what} of 60,000 characters, which fits", [90, size])
    for what, size in [("a text", 60_000), ("an argument", (60_000, 9)), ("a result", (9, 60_000))]
]
HUGE_TASK = conversation("a task of 66,000 characters, and 20 turns", [1000] * 20, task=66_000)
EQUAL = Case("40 equal turns of 3,000 characters", SHORT.task, LONG.turns[:1] * 40)
ESCAPED = conversation("40 turns full of quotes and line breaks", [(2000, 2000)] * 40, '"a\\"\n')
ACCENTS = conversation(
    "a task and 2 turns with accents and emoji", [50, (20, 40)], "Größe \U0001f600 e\u0301 "
)

# This case is judged by VARIED_WORDS, which the prompt must hold.
_OPTIONS = {"paths": ["first-path", {"deep": "nested-value"}], "line": 90417}
_EDIT = call("edit", "edit", old="old  text", new="line one\n    line two", options=_OPTIONS)
_SILENT = [call("touch", "touch", path="empty-file"), call("bare", "list")]
VARIED = Case(
    "turns with several texts, nested arguments, a failed tool and an empty result",
    SHORT.task,
    [
        [user(text("first block"), text("second  block\n    indented line"), text("<b> & {x} %s"))],
        [user(text("same role again"))],
        [assistant(_EDIT), user({**result(_EDIT, "no such\n  file here"), "is_error": True})],
        [
            assistant(*_SILENT),
            user(*(result(to, "") for to in _SILENT[::-1]), text("closing remark")),
        ],
    ],
)
VARIED_WORDS = [
    *("first block", "second  block", "    indented line", "<b> & {x} %s", "same role again"),
    *("old  text", "line one", "    line two", "first-path", "nested-value", "90417"),
    *("no such", "  file here", "empty-file", "closing remark"),
]

TASKS = [SHORT, TWO_BLOCKS, BARE, HUGE_TASK, GIANT]
OF_TEXT = [BARE, NEARLY_FULL, MANY, GAP, TWO_FIT, TINY, BIG_TASK, ONE_LONG[0]]
WITH_TOOLS = [SHORT, LONG, *BIG_CALLS, *ONE_LONG[1:]]
NON_ASCII = [CHINESE_SHORT, CHINESE_TURNS, ACCENTS]
OVERFLOWING = [
    MANY,
    EQUAL,
    BIG_TASK,
    HUGE_TASK,
    GIANT,
    OLD_GIANT,
    ESCAPED,
    CHINESE_TURNS,
    BIG_CALLS[2],
]
FALLING_BACK = [BARE, TWO_BLOCKS, *BIG_CALLS, CHINESE_TURNS, GAP, BIG_TASK, NEARLY_FULL]


def repeating(lab):
    """A context that has been compacted before, and in which turns repeat."""
    again = call("again", script="rerun the suite")
    turn = [assistant(again), user(result(again, "still two failures"))]
    notice, trying = [user(text(lab.CONTEXT_LOST))], [assistant(text("I am trying again"))]
    about = "2 earlier notices, 3 equal turns of text, 2 equal tool turns, and the task said again"
    return Case(about, SHORT.task, [notice, *[trying] * 3, turn, turn, [SHORT.task], notice])


def one_call(arguments):
    asking = call(1, "run", **arguments)
    turn = [assistant(asking), user(result(asking, "done"))]
    return Case(f"a tool call with the arguments {arguments}", SHORT.task, [turn])


def one_word_turns(count):
    turns = [[(user if number % 2 else assistant)(text("ok"))] for number in range(count)]
    return Case(f"{count:,} turns of one word", SHORT.task, turns)
