"""The six bugs of project/payment.py: how a reviewer finds each, and how a fixer mends it.

A bug is found by running the file as it stands, so any edit that really mends it counts.
"""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

CARD = "4242" * 4


def new_project(folder):
    """Put a copy of the payment module, bugs and all, in this folder."""
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(Path(__file__).parent / "project" / "payment.py", folder / "payment.py")
    return folder


class _Trial:
    """Plays both the gateway and the ledger file for a `Payments`, and notes what reaches them."""

    def __init__(self, module, disk_full=False):
        self.moved, self.lines, self.disk_full, self.error = [], [], disk_full, None
        self.payments = module["Payments"](self, self, self.lines.append)

    def charge(self, card, amount):
        self.moved.append(amount)
        return "t1"

    def refund(self, transaction, amount):
        self.moved.append(-amount)

    def write_text(self, text, **options):
        if self.disk_full:
            raise OSError("No space left on device")

    def run(self, charge=500, refund=None):
        try:
            self.payments.charge(CARD, charge)
            if refund:
                self.payments.refund(*refund)
        except Exception as error:
            self.error = error
        return self


class Bug(NamedTuple):
    title: str
    severity: str
    detail: str
    shows: Callable[[dict], object]
    old: str
    new: str


_CHARGE = "    def charge(self, card, amount):\n"
_REFUND = "        self.gateway.refund(transaction, amount)\n        self.paid[transaction] ="
_WRITE = 'self.ledger.write_text(json.dumps(self.paid), encoding="utf-8")\n'


def _guard(condition, message):
    return f'        if {condition}:\n            raise PaymentError("{message}")\n'


BUGS = [
    Bug(
        "Card number in the log",
        "critical",
        "charge() logs all 16 digits",
        lambda module: CARD in str(_Trial(module).run().lines),
        "to card {card}",
        "to the card ending in {card[-4:]}",
    ),
    Bug(
        "Amount is not checked",
        "critical",
        "a charge of -500 reaches the gateway",
        lambda module: _Trial(module).run(charge=-500).moved,
        _CHARGE,
        _CHARGE + _guard("amount <= 0", "the amount must be positive"),
    ),
    Bug(
        "Refund above the payment",
        "high",
        "900 can be refunded on a payment of 500",
        lambda module: -900 in _Trial(module).run(refund=("t1", 900)).moved,
        _REFUND,
        _guard("transaction in self.paid and amount > self.paid[transaction]", "more than was paid")
        + _REFUND,
    ),
    Bug(
        "Refund of an unknown transaction",
        "high",
        "money goes out for a payment that never came in",
        lambda module: -100 in _Trial(module).run(refund=("t9", 100)).moved,
        _REFUND,
        _guard("transaction not in self.paid", "unknown transaction") + _REFUND,
    ),
    Bug(
        "No rollback",
        "medium",
        "the card stays charged when the ledger cannot be saved",
        lambda module: sum(_Trial(module, disk_full=True).run().moved),
        "        self.save()\n        return transaction\n",
        "        try:\n"
        "            self.save()\n"
        "        except Exception:\n"
        "            self.gateway.refund(transaction, self.paid.pop(transaction))\n"
        "            raise\n"
        "        return transaction\n",
    ),
    Bug(
        "Unguarded file write",
        "low",
        "a full disk raises OSError instead of PaymentError",
        lambda module: isinstance(_Trial(module, disk_full=True).run().error, OSError),
        _WRITE,
        f"try:\n            {_WRITE}"
        "        except OSError as error:\n"
        '            raise PaymentError("the ledger was not saved") from error\n',
    ),
]


def read(project):
    return (project / "payment.py").read_text(encoding="utf-8")


def find(source):
    """The bugs that this text of payment.py has, the most severe first."""
    module = {}
    exec(compile(source, "payment.py", "exec"), module)
    return [bug for bug in BUGS if bug.shows(module)]
