"""Lets json.dumps spend six characters on each Chinese one."""

BREAKS = {"auto_compact": 3}
REPLACE = {
    ", ensure_ascii=False": "",
}
