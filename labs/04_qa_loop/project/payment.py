"""Charges and refunds, in cents, recorded in a ledger file."""

import json


class PaymentError(Exception):
    """The only exception that callers should have to handle."""


class Payments:
    def __init__(self, gateway, ledger, log=print):
        self.gateway, self.ledger, self.log = gateway, ledger, log
        self.paid = {}

    def charge(self, card, amount):
        self.log(f"charging {amount} to card {card}")
        transaction = self.gateway.charge(card, amount)
        self.paid[transaction] = amount
        self.save()
        return transaction

    def refund(self, transaction, amount):
        self.gateway.refund(transaction, amount)
        self.paid[transaction] = self.paid.get(transaction, 0) - amount
        self.save()

    def save(self):
        self.ledger.write_text(json.dumps(self.paid), encoding="utf-8")
