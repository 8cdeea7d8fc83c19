"""Goes round a list of factors that it drew once."""

BREAKS = {"get_retry_delay": 2}
REPLACE = {
    "import random\n": "import itertools\nimport random\n",
    "base * random.uniform(0.8, 1.2)": "base * next(FACTORS)",
}

FACTORS = itertools.cycle([0.8 + 0.4 * (n * 37 % 101) / 100 for n in range(101)])
