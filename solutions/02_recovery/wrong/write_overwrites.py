"""Avoids emptying the file, but a crash can still mix old and new."""

BREAKS = {"write_json_atomic": 1}


def write_json_atomic(path, data):
    raw = json.dumps(data).encode()
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT)
    os.write(descriptor, raw)
    os.ftruncate(descriptor, len(raw))
    os.close(descriptor)
