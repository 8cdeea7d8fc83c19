"""Turns full-width punctuation into ASCII."""

import unicodedata

BREAKS = {"auto_compact": 3}
REPLACE = {
    "opening + _render(kept)": 'opening + unicodedata.normalize("NFKC", _render(kept))',
}
