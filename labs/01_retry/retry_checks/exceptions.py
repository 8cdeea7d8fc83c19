"""Making an error for classify_error, and judging what comes back."""

import functools
from typing import NamedTuple

from pytest_agentlab import APIError, expect


class WrappedError(Exception):
    """An error that keeps its text outside `args`, so that only str() finds it."""

    def __str__(self):
        return self.detail


@functools.cache
def named(name, *bases):
    return type(name, bases or (Exception,), {})


class Error(NamedTuple):
    """How to make an error. Every call gets a new one, in case the answer changes it."""

    cls: type
    args: tuple
    attributes: dict

    def make(self):
        made = self.cls(*self.args)
        for name, value in self.attributes.items():
            setattr(made, name, value)
        return made

    def __str__(self):
        text = f"{self.cls.__name__}({', '.join(map(repr, self.args))})"
        if self.cls.__bases__ != (Exception,):
            text += ", a subclass of " + " and ".join(
                base.__name__ for base in self.cls.__mro__[1:-3]
            )
        details = ", ".join(f"{name}={value!r}" for name, value in self.attributes.items())
        return f"{text} with {details}" if details else text


def error(*args, cls=APIError, **attributes):
    return Error(cls, args, attributes)


def plain(text):
    """An error that is plainly permanent: a bug in the caller's own code."""
    return error(text, cls=ValueError)


class Case(NamedTuple):
    error: Error
    expected: str
    rule: str
    hint: str = ""


def rule(text, hint="", **errors_by_type):
    return [
        Case(error(each) if isinstance(each, str) else each, expected, text, hint)
        for expected, errors in errors_by_type.items()
        for each in errors
    ]


def judge(lab, cases, simplest):
    """`simplest` has the simplest case of each sign, by the sign's text."""
    types = lab.ErrorType.__members__.copy()
    for case in cases:
        got, expected = lab.classify_error(case.error.make()), types[case.expected]
        if got is not expected:
            # A case's hint fits only an answer that knows each of the case's signs by itself.
            words = str(case.error).lower()
            judge(lab, [each for sign, each in simplest.items() if sign in words], {})
            reason, hint = case.rule, case.hint
            if type(got) is not lab.ErrorType:
                reason, hint = (
                    "The result must be a member of ErrorType.",
                    "Return the member itself.",
                )
            expect(got, expected, reason, input=str(case.error), hint=hint)
