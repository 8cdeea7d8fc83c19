"""Strips the receipt that a lookup finds."""

BREAKS = {"run_once": 1}
REPLACE = {
    "return receipt": "return receipt.strip()",
}
