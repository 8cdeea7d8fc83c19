"""Counts on `except`, which a killed process never reaches."""

BREAKS = {"write_json_atomic": 1}


def write_json_atomic(path, data):
    old = path.read_bytes() if path.exists() else None
    text = json.dumps(data)
    try:
        path.write_text(text)
    except BaseException:
        if old is not None:
            path.write_bytes(old)
        raise
