"""Writes in place unless the name ends in .json."""

BREAKS = {"write_json_atomic": 1}
REPLACE = {
    "temporary = path.with_name(": (
        'if path.suffix != ".json":\n'
        "        path.write_text(json.dumps(data))\n"
        "        return\n"
        "    temporary = path.with_name("
    )
}
