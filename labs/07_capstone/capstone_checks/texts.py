"""The awkward texts of the checks. Steps refer to them by name, so that a replay stays short."""

KEYS = {
    "shortest": "sk-" + "Qx7_Zk2-Wm9vRt4Lp8Yb",
    "usual": "sk-" + "ant-api03-Hn5c0Jd3Fg6Ts1Ue-Kw_7BaVi9Mo",
    "long": "sk-" + "".join(f"Vw{number}_" for number in range(100, 150)),
    "dashes": "sk-" + "_Jq4-Xn8-Bv2-Zr6-Dm-",
    "letters": "sk-" + "qzjxvkwpfmgbyhdcrnlt",
    "digits": "sk-" + "90817263544536271809",
}
_KEY = KEYS["shortest"]
_LINES = "".join(f"Order {number} is refunded.\n" for number in range(600))

TASK = f"  Refund order 7.\r\n\n\t退款  Größe\n{_LINES}That is all. \n"
REPLIES = {
    "empty": "",
    "blank": " ",
    "padded": "\n  Refunded.\r\n\n    退款  Größe \n",
    "long": f"{_LINES}That is all.",
    "like an error": "Error: I could not",
}
# A tool named here gives this result. Any other gives its own name.
RESULTS = {f"read_{name.replace(' ', '_')}": text for name, text in REPLIES.items()}
RESULTS["read_key"] = f"API_KEY={KEYS['usual']}"

# The log must hold these words of an error. They are no part of a key, so no redaction takes them.
FIRST, MIDDLE, LAST = "proxy refused", "tried another route", "gave no more detail"
LEAKS = {
    "a key": f"{FIRST} {KEYS['usual']} and {LAST}",
    "only a key": _KEY,
    "many keys": " ".join([FIRST, *[*KEYS.values()] * 6, LAST]),
    "a key in Chinese": f"{FIRST} 密钥{_KEY}无效 {LAST}",
    "keys inside words": " ".join([FIRST, *(f"id{mark}{_KEY}" for mark in "x9_-=\n"), LAST]),
    "a key in JSON": f'{FIRST} {{"key":"{_KEY}"}} {LAST}',
    "lines": f"{FIRST}\n\n  {MIDDLE} with {_KEY}\r\n{LAST}",
    "a long page": f"{FIRST} {'<br> ' * 1500}{MIDDLE} {'<br> ' * 1500}{_KEY} {LAST}",
    # Wherever these are cut short, one of them is cut inside a key.
    **{f"keys from column {n}": " " * n + f"{_KEY} " * 100 for n in (0, 8, 16)},
}
