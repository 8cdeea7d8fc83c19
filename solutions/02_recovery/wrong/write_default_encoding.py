"""Writes in the machine's own encoding, which on Windows is not UTF-8."""

BREAKS = {"write_json_atomic": []}
REPLACE = {
    '"w", encoding="utf-8"': '"w"',
    "indent=2": "ensure_ascii=False",
}
