"""Writes over the only copy."""

BREAKS = "write_json_atomic"


def write_json_atomic(path, data):
    path.write_text(json.dumps(data), encoding="utf-8")
