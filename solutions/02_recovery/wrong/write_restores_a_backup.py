"""Counts on `except`, which a killed process never reaches."""

BREAKS = "write_json_atomic"


def write_json_atomic(path, data):
    old = path.read_bytes() if path.exists() else None
    text = json.dumps(data)
    try:
        path.write_text(text)
    except BaseException:
        if old is not None:
            path.write_bytes(old)
        raise
