"""An id may hold any text. These are the ones that careless code changes, or takes for another."""

from pytest_agentlab.strategies import lookalikes, texts

LONGEST = 10_100
QUOTED = ["FIX-DON'T", 'SAY-"HI"', "x' OR '1'='1", 'x" OR "1"="1', "A''B", "A'B", "A; --", ":id"]
# The two in each pair are equal to a loose comparison.
PAIRS = [
    ("007", "7"),
    ("1e3", "1000.0"),
    ("caf\N{LATIN SMALL LETTER E WITH ACUTE}", "cafe\N{COMBINING ACUTE ACCENT}"),
    ("\N{FULLWIDTH LATIN CAPITAL LETTER Q}", "Q"),
    ("Straße", "Strasse"),
    ("登录", "注册"),
    ("LINE", "LINE\n"),
    ("A,B", "B"),
    ("A\\B", "AB"),
    ("None", "NULL"),
    ("L" * LONGEST + "1", "L" * LONGEST + "2"),
]


def short(text):
    """An id as a message shows it. The end is kept, since long ids differ there."""
    return repr(text if len(text) <= 70 else f"{text[:30]}...{text[-30:]}")


def awkward(name):
    """Different ids, many of them like `name` or like one another. None is empty."""
    paired = [each for pair in PAIRS for each in pair]
    around = texts(name, empty=False, longest=LONGEST)
    return list(dict.fromkeys([name, *lookalikes(name), *paired, *around, " "]))
