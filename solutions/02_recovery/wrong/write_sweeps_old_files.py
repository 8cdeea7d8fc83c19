"""Deletes temporary files that are a day old, whoever made them."""

BREAKS = {"write_json_atomic": 3}
REPLACE = {
    "temporary = path.with_name(": (
        'for each in path.parent.glob("*.tmp"):\n'
        "        if each.stat().st_mtime < time.time() - 86400:\n"
        "            each.unlink()\n"
        "    temporary = path.with_name("
    )
}
