"""Writes over the only copy."""

BREAKS = {"write_json_atomic": 1}


def write_json_atomic(path, data):
    path.write_text(json.dumps(data), encoding="utf-8")
