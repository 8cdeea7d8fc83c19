"""Lets json.dumps spend six characters on each Chinese one."""

BREAKS = "auto_compact"
REPLACE = {
    ", ensure_ascii=False": "",
}
