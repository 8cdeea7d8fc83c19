"""Cases for sanitize_error_message: each is a message and what must be left of it."""

import os
import re
from functools import partial
from typing import NamedTuple

from hypothesis import strategies as st

from pytest_agentlab import expect
from retry_checks.effects import KEY, TOKEN, scramble, shows_secret

KEY_GONE, TOKEN_GONE = "[REDACTED_API_KEY]", "[REDACTED_TOKEN]"


class Case(NamedTuple):
    message: str
    expected: str
    rule: str
    hint: str = ""


def rule(text, pairs, hint=""):
    return [Case(message, expected, text, hint) for message, expected in pairs]


def key(template, secret=KEY):
    """A message with an API key at each %s, and the same with the markers."""
    return template.replace("%s", secret), template.replace("%s", KEY_GONE)


def token(template, secret=TOKEN):
    return template.replace("%s", secret), template.replace("%s", TOKEN_GONE)


def stays(*messages):
    return [(message, message) for message in messages]


def words(length):
    return ("the call went wrong " * (length // 20 + 1))[: length - 1] + " "


def judge(lab, cases):
    for case in cases:
        got = lab.sanitize_error_message(case.message)
        if type(got) is not str:
            expect(got, case.expected, "The result must be a string.", input=repr(case.message))
        if got != case.expected:
            _judge_plain_secrets(lab, case.message)
            _explain(case, got)


def _judge_plain_secrets(lab, message):
    """A case's hint fits only an answer that gets the plainest secret of the same kind right."""
    for sign, case in PLAIN.items():
        if (
            re.search(sign, message)
            and (got := lab.sanitize_error_message(case.message)) != case.expected
        ):
            expect(
                got, case.expected, case.rule, input=repr(case.message), hint=_cause(lab, case, got)
            )


def _cause(lab, case, got):
    """Why a plain secret went wrong, if a small change to the message shows it."""
    if got == case.message:
        if "[" in str(lab.sanitize_error_message(case.message.lower())):
            return "It works in lower case. The word may be in any case."
        if "[" in str(lab.sanitize_error_message(case.message + scramble(15))):
            return "It works on a longer secret. A value needs only 8 characters, and a key 20."
    elif got in (f"401 for {KEY_GONE}", f"401 for {TOKEN_GONE}") and KEY not in case.message:
        return "The word before the secret is gone too. Capture it, and put it back."
    return ""


def _explain(case, got):
    """Fail, and leave out a long start that all three texts share."""
    texts, reason, hint = (case.message, case.expected, got), case.rule, case.hint
    if got == case.expected.strip():
        reason, hint = "White space at either end stays as it was.", "Leave out the strip()."
    shared = len(os.path.commonprefix(texts))
    if shared > 100:
        reason += f" The first {shared - 20} characters are right, and are not shown."
        texts = ["..." + text[shared - 20 :] for text in texts]
    expect(texts[2], texts[1], reason, input=repr(texts[0]), hint=hint)


# A full stop after a secret is left open, so none stands there.
ENDS_A_VALUE = " \n\t,;:&\"'()[]{}<>!?@#$%^*|`\\"
LETTERS_AND_DIGITS = ["abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789" * 2]
CLASS_HINT = "Compare your character class with the rule. Inside [...], a - goes last."


def value_cases(lead_in):
    """What a value is. Rules 2 and 3 share this, but an answer may spell it out twice."""
    template = f"sent {lead_in}%s twice"
    return [
        *rule(
            "A value of 8 characters is already a secret.",
            [token(template, scramble(8)), token(lead_in + "%s", "Zq7Wm2X=")],
            "Only an sk- key needs 20 characters.",
        ),
        *rule(
            "A value of 7 characters or fewer is too short to be a secret, so it stays.",
            stays(f"sent {lead_in}{scramble(7)} twice", f"{lead_in}none"),
            "Count the characters of the value alone.",
        ),
        *rule(
            "A value may hold any ASCII letter or digit, and any of . _ - + / = ~",
            [token(template, f"{TOKEN}{mark}Zq7") for mark in "+/=~._-"]
            + [token(template, f"Zq7Wm2X{mark}") for mark in "+/=~_-"]
            + [token(template, f"{mark}Zq7Wm2X") for mark in "+/~._-"]
            + [token(template, f"Zq7{mark}Wm2X") for mark in ".="]
            + [token(template, value) for value in [*LETTERS_AND_DIGITS, "73914682"]],
            CLASS_HINT,
        ),
        *rule(
            "A value ends at the first character that cannot be part of it. The rest stays.",
            [token(f"{lead_in}%s{mark} twice") for mark in ENDS_A_VALUE],
            CLASS_HINT,
        ),
        *rule(
            "A secret goes whole, however long it is.",
            [token(template, scramble(450))],
            "A value has a least length, and no greatest.",
        ),
    ]


# The plainest secret of each kind, by a pattern for the messages that may hold that kind.
PLAIN = {
    "sk-": Case(*key("401 for %s"), "Rule 1: the API key must become its marker."),
    "(?i)bearer": Case(*token("401 for Bearer %s"), "Rule 2: the value must become a marker."),
    "(?i)(token|secret|key)[\"' ]*[=:]": Case(
        *token("401 for token=%s"), "Rule 3: the value must become a marker."
    ),
}

EXAMPLE = [
    PLAIN["sk-"],
    PLAIN["(?i)bearer"],
    *rule(
        "Both secrets must become their markers, and nothing else may change.",
        [
            (
                f"401 for {KEY} with Authorization: Bearer {TOKEN}",
                f"401 for {KEY_GONE} with Authorization: Bearer {TOKEN_GONE}",
            )
        ],
        "Each is redacted when it is alone. Is each rule applied to the result of the one before?",
    ),
    *rule("A message with no secret stays as it was.", stays("connection refused")),
]

API_KEYS = [
    *rule(
        "sk- and then 20 or more characters is an API key.",
        [key("bad %s given"), key("%s"), key("bad %s given", "sk-" + scramble(20))]
        + [
            key("bad %s given", (start + scramble(20))[:23])
            for start in ("sk-ant-api03-", "sk-proj-")
        ]
        + [key("bad %s given", "sk-proj-" + scramble(length)) for length in (156, 450)],
        "Count from after the sk-. A key has no greatest length, and need not be Anthropic's.",
    ),
    *rule(
        "sk- and fewer than 20 characters is too short to be a key, so it stays.",
        stays(f"bad sk-{scramble(19)} given", "pip install sk-learn"),
        "Count from after the sk-.",
    ),
    *rule(
        "A key may hold any ASCII letter or digit, and any of . _ -",
        [key("bad %s given", f"{KEY}{mark}Zq7") for mark in "._-"]
        + [key("bad %s given", f"sk-{mark}{scramble(19)}") for mark in "._-"]
        + [key("bad %s given", f"sk-{scramble(19)}{mark}") for mark in "_-"]
        + [key("bad %s given", "sk-" + body) for body in LETTERS_AND_DIGITS],
        CLASS_HINT,
    ),
    *rule(
        "A key ends at the first character that cannot be part of it. The rest stays.",
        [key(f"bad %s{mark} given") for mark in ENDS_A_VALUE + "+/=~"],
        CLASS_HINT,
    ),
    *rule(
        "With an ASCII letter or digit right before it, sk- does not start a key.",
        stays(
            "task-scheduler-for-nightly-builds failed",
            "see risk-assessment-for-the-new-site",
            "Ask-the-team-about-this-setting",
            "job 0sk-nightly-build-of-the-docs, job 9sk-nightly-build-of-the-docs",
            "Zsk-nightly-build-of-the-docs, zsk-nightly-build-of-the-docs",
            "skipped_because_nothing_has_changed",
        ),
        "A lookbehind, (?<!...), tests the character before a match without using it up.",
    ),
    *rule(
        "Only an ASCII letter or digit before sk- protects it. This is a key.",
        [key(f"bad{mark}%s given") for mark in "_-./=:,(['\"\n"],
        "\\b and \\w take _ for a letter. And the character before the key has to stay.",
    ),
]

BEARER = [
    *rule(
        "The value after Bearer goes. The word stays, in the case it had.",
        [token(f"Authorization: {word} %s") for word in ("Bearer", "bearer", "BEARER", "bEaReR")]
        + [
            token("Bearer %s"),
            token("{'Authorization':'Bearer %s'}"),
            token("auth=Bearer %s"),
            token("X-Bearer %s"),
        ],
        "Match in any case, capture what comes before the value, and put it back.",
    ),
    *rule(
        "Any white space may follow Bearer, and it stays as it was.",
        [token(f"Bearer{space}%s") for space in ("   ", "\t", "\n", "\r\n  ")],
        "\\s+ matches it all. Capture it with the word.",
    ),
    *rule(
        "Bearer counts only when white space follows it.",
        stays("BearerAuthentication is not set up", "Illegal header value b'Bearer '"),
        "\\s* also matches nothing at all.",
    ),
    *value_cases("Bearer "),
]

NAMES = ["token", "secret", "key", "access_token", "client_secret", "api_key", "x-api-key"]
NAMES += ["apikey", "sessionToken", "appsecret", "oauth2token", "db.signing_key"]
NAMES += ["TOKEN", "APP_SECRET", "X-Api-Key", "sEcReT"]
QUOTES = ["", '"', "'"]

ASSIGNED = [
    *rule(
        "A value assigned to a name that ends in token, secret or key goes. The name stays.",
        [token(f"sent {name}{sign}%s twice") for name in NAMES for sign in ("=", ": ")]
        + [token("key:%s"), token("GET /v1/models?key=%s&page=2")],
        "Only the end of the name matters, in any case. The sign is = or :.",
    ),
    *rule(
        "Spaces may surround the sign, and they stay as they were.",
        [
            token(f"secret{sign}%s")
            for sign in (" = ", " =", "= ", " : ", "        =        ", "  :  ")
        ],
        "Allow any number of spaces on each side, and capture them with the name.",
    ),
    *rule(
        "The name and the value may each be in single or double quotes. The quotes stay.",
        [
            token(f"{{{a}api_key{a}{sign}{b}%s{b}, 'page': 2}}")
            for a in QUOTES
            for b in QUOTES
            for sign in (": ", "=", " = ")
        ],
        "In JSON, a quote stands between the name and the sign, and another before the value.",
    ),
    *rule(
        "This name does not end in token, secret or key, so its value stays.",
        stays(
            "max_tokens=4096",
            "max_tokens=10000000",
            '{"input_tokens": 12345678}',
            "tokenizer=cl100k_base",
            "token_count: 12345678",
            "keyboard=us-international",
            "secretary: Alexandra",
            "model=claude-sonnet-4",
        ),
        "Nothing but a quote and spaces may stand between the word and the sign.",
    ),
    *rule(
        "Nothing is assigned here, so nothing goes.",
        stays("invalid token provided", "the key 'temperature' is unknown", "secret, apparently"),
        "The sign, = or :, is not optional.",
    ),
    *rule(
        "A value of 7 characters or fewer stays. Its quotes do not count.",
        stays(f'{{"key": "{scramble(7)}"}}', f"key = '{scramble(6)}'"),
    ),
    *value_cases("token="),
]

NON_ASCII_HINT = "To Python, \\b, \\w, \\d and isalnum() cover every script. Spell out A-Za-z0-9."

REPEATS = [
    (partial(key, secret="sk-" + scramble(20)), "%s,"),
    (token, "Bearer %s "),
    (token, "key=%s&"),
]

EVERY_SECRET = [
    *rule(
        "A secret goes, whole and alone, also where it touches non-ASCII text.",
        [
            pair
            for before, after in [("密钥", "无效"), ("clé", "é"), ("ключ", "ошибка"), ("２", "３")]
            for pair in (
                key(f"{before}%s{after}"),
                token(f"{before}Bearer %s{after}"),
                token(f"{before}token=%s{after}"),
            )
        ],
        NON_ASCII_HINT,
    ),
    *rule(
        "Non-ASCII text is no part of a secret, and does not count toward its length.",
        stays(
            "token: 令牌已过期或验证不正确",
            "Bearer 令牌已过期或验证不正确",
            f"sk-{scramble(19)}无效",
            f"key={scramble(7)}无效",
        ),
        "Count only the ASCII characters that the rule lists. How many are there here?",
    ),
    *rule(
        "Every secret goes, not only the first few.",
        [make(each * 3) for make, each in REPEATS] + [make(each * 18) for make, each in REPEATS],
        "re.sub replaces every match, unless its fourth argument, the count, says otherwise.",
    ),
    *rule(
        "Every secret goes, whole, whatever else the message holds.",
        [
            (
                f"secret={TOKEN}, Bearer {TOKEN}Zq7\n{KEY} {KEY}Zq7\nkey={TOKEN}Wm2",
                f"secret={TOKEN_GONE}, Bearer {TOKEN_GONE}\n"
                f"{KEY_GONE} {KEY_GONE}\nkey={TOKEN_GONE}",
            ),
            key("task-scheduler-for-nightly-builds sent sk-short and %s"),
            key(f"key={TOKEN_GONE} and {KEY_GONE} before, %s now"),
            token("key=abc, Bearer abc, max_tokens=4096, key=%s, Bearer %s"),
        ],
        "Apply all three rules, each to the result of the last, and to each match where it stands.",
    ),
    *rule(
        "Everything that is not a secret stays exactly as it was.",
        [
            token("  Line ONE\r\n\tline  two: key=%s \\1 \\n <b>&amp;</b> ｆｕｌｌ　🙂 \n"),
            token("\x1b[31mcafe\u0301\x00 Bearer %s\x1b[0m"),
            *stays(
                "", " ", "ChatCompletionsCreateOperationFailedException: see /var/log/agent.log"
            ),
        ],
        "Do not strip, lower-case, split or re-encode the message.",
    ),
]

TWO_RULES = ["api_key=%s", "Authorization: Bearer %s, again", '{"token": "%s"}']


def judge_two_rules(lab):
    """A key that is also a value may get either marker."""
    for template in TWO_RULES:
        message, expected = key(template)
        got = lab.sanitize_error_message(message)
        if type(got) is not str or got != token(template)[1]:
            reason = "A secret that two rules match gets one marker. Either will do."
            expect(got, expected, reason, input=repr(message))


def near_the_cut(make, template, start):
    message, expected = make(words(start) + template)
    return message, expected[:500]


CUT = [
    *rule(
        "The result is the first 500 characters, with nothing added.",
        [(words(600)[:length], words(600)[:500]) for length in (501, 600)]
        + [("错误" * 300, "错误" * 250), ("ab " * 200, "ab " * 166 + "ab")]
        + stays(words(499), words(500)),
        "A slice of the text does it.",
    ),
    *rule(
        "Redact first, then cut: a secret that is cut short no longer looks like one.",
        [
            near_the_cut(key, "%s was refused", 480),
            near_the_cut(key, "%s was refused", 490),
            near_the_cut(token, "bearer %s was refused", 487),
            near_the_cut(token, "token=%s was refused", 488),
        ],
        "Make the cut the very last step, even if it falls inside a marker.",
    ),
    *rule(
        "The 500 characters are counted after redacting, which changes the length.",
        [
            near_the_cut(token, "key=%s", 481),
            near_the_cut(key, "%s " * 40, 20),
            key("%s was refused", "sk-" + scramble(2_100)),
            token("bearer %s was refused", scramble(2_100)),
            token("key=%s was refused", scramble(2_100)),
        ],
        "Do not cut, or measure the length, before the secrets are gone.",
    ),
]

ALL = EXAMPLE + API_KEYS + BEARER + ASSIGNED + EVERY_SECRET + CUT
# An answer may print its result, so none of these results looks like a secret.
WITH_SECRETS = [
    case.message for case in ALL[::5] + EVERY_SECRET + CUT if not shows_secret(case.expected)
]

# No k, r or t: a generated secret never spells a name, Bearer or sk-, so secrets never nest.
_PLAIN = "bcdmnqwzBDMNQWZ0189"
_keys = st.text(_PLAIN + "._-", min_size=18, max_size=40).map(lambda s: key("%s", f"sk-Z{s}q"))
_lead_ins = st.sampled_from(
    ["Bearer %s", "bearer\t%s", "BEARER  %s"]
    + [form.format(name) for name in NAMES for form in ("{}=%s", '"{}": "%s"', "{} = '%s'")]
)
_values = st.text(_PLAIN + "._-+/=~", min_size=6, max_size=30).map("Z{}q".format)
_harmless = st.sampled_from(stays("max_tokens=4096", "task-list-for-the-next-release", "key=abc"))
_gaps = st.sampled_from([" ", ", ", "\n", "; then ", "无效", " é"])


def _join(parts):
    message, expected = ("".join(pair[side] + gap for pair, gap in parts) for side in (0, 1))
    return rule("Every secret must go, and the rest must stay.", [(message, expected)])


generated = st.lists(
    st.tuples(_keys | st.builds(token, _lead_ins, _values) | _harmless, _gaps),
    min_size=1,
    max_size=4,
).map(_join)
