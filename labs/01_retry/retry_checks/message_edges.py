"""The far corners of sanitize_error_message's rules. One check tries them, so they cost little."""

import itertools
import string

from retry_checks.effects import TOKEN, scramble
from retry_checks.messages import QUOTES, key, rule, stays, token

_ASCII = [chr(number) for number in range(128)]
_ALNUM = string.ascii_letters + string.digits
_LEAD_INS = ["Bearer %s", "token=%s", "secret: %s", '"key": "%s"']
_ODD_VALUES = ["aaaaaaaa", "00000000", "_-_-+/~_", "REDACTED", "undefined", "/usr/local"]
_ODD_VALUES += ["required", "password", "=Zq7Wm2X", "2026-01-15", "10.0.0.1", "--------"]
_ODD_VALUES += ["//example/a", "EXAMPLE_VALUE", "123e4567-e89b-12d3-a456-426614174000"]
_ODD_NAMES = ["public_key", "primary_key", "cache_key", "idempotency_key", "hotkey", "max_token"]
_ODD_NAMES += ["next_page_token", "eos_token", "not_secret"]
_ASSIGNMENTS = [
    f"{a}{name}{a}{sign}{b}%s{b}"
    for name, sign, a, b in itertools.product(
        ["Token", "SECRET", "keY"], ["=", " : "], QUOTES, QUOTES
    )
]


def _cut(pair):
    return pair[0], pair[1][:500]


def _in_fives(make, template, marks):
    """The template with each mark in place of @. Five share a message, to save calls."""
    pieces = [template.replace("@", mark) for mark in marks]
    return [make(" ".join(pieces[start : start + 5])) for start in range(0, len(pieces), 5)]


ALL = [
    *rule(
        "Rule 1: any ASCII letter or digit right before sk- protects it.",
        _in_fives(lambda text: (text, text), "@sk-nightly-build-of-the-docs", _ALNUM),
    ),
    *rule(
        "Rule 1: no other character protects sk-.",
        _in_fives(key, "@%s", [each for each in _ASCII if each not in _ALNUM]),
    ),
    *rule(
        "A secret ends at the first character that cannot be part of it. The rest stays.",
        [
            pair
            for make, template in [(key, "%s@b"), (token, "Bearer %s@b"), (token, "key=%s@b")]
            for pair in _in_fives(make, template, "\0\r\x1b\x7f，。：＝—€²٣")
        ],
    ),
    *rule(
        "Rule 3: 8 characters are a value and 7 are not, with any name, sign and quotes.",
        [token(template, scramble(8)) for template in _ASSIGNMENTS]
        + stays(*(template.replace("%s", scramble(7)) for template in _ASSIGNMENTS)),
    ),
    *rule(
        "A secret is known by its characters and its length, whatever it spells.",
        [token(", ".join(_LEAD_INS), value) for value in _ODD_VALUES]
        + [key("%s", "sk-" + letter * 20) for letter in "xX0_-"],
    ),
    *rule(
        "Rule 3: only the end of a name matters, however harmless the name sounds.",
        _in_fives(token, "@=%s", _ODD_NAMES),
    ),
    *rule(
        "Rule 3: the sign is one character, and no value starts right after this one.",
        stays("cache::key::not_found_error"),
    ),
    *rule(
        "Rule 4: the same text stays where no rule makes it a secret.",
        [token(f"database: {lead_in} is no database", "database") for lead_in in _LEAD_INS],
    ),
    *rule(
        "Rule 4: the rest stays as it was. Nothing is decoded, replaced or dropped.",
        [token("\ufeffa\u200b\xa0\udc80\ufffd %41 \\u0041 key=%s")],
    ),
    *rule(
        "Rule 5: redact first, however long the message is.",
        [token("key=%s was refused", scramble(120_000))],
    ),
    *rule(
        "No rule limits the white space, or the length of a name.",
        [token(f"Bearer{space}%s") for space in (" " * 300, "\n" * 300, "\f", "\v", "\r")]
        + [token(f"key{' ' * 200}={' ' * 200}%s"), token("long_" * 80 + "token=%s")]
        + [token(f"{start}key=%s") for start in ("_", "-", "--", "9", "mon", "$", "a.b/")],
    ),
    *rule(
        "Every secret goes, whatever comes before it, and the rest stays.",
        [
            make(before + template)
            for before in ("\n" * 300, "İİ ßß ﬁ ", "🙂🙂 ", "{0} \\g<1> ", "don't \"", "key: no; ")
            for make, template in [(key, "%s"), (token, "Bearer %s"), (token, "Key=%s")]
        ]
        + [token("key=%s key=%s key="), token("Bearer %s Bearer %s Bearer ")],
    ),
    *rule(
        "Every secret goes, however many there are. Then the first 500 characters stay.",
        [
            _cut(make("first " + template * 120))
            for make, template in [(key, "%s,"), (token, "Bearer %s,"), (token, "key=%s,")]
        ]
        + [_cut(each) for each in stays("🙂" * 501, "e\u0301" * 251, "a\r\n" * 200, " " * 501)]
        + [_cut(token("key=%s, " * 30, TOKEN * 100))],
    ),
]
