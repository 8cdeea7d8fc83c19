"""Renames from the system's temporary folder, which may be another file system."""

import tempfile

BREAKS = {"write_json_atomic": 2}


def write_json_atomic(path, data):
    text = json.dumps(data)
    with tempfile.NamedTemporaryFile("w", delete=False) as file:
        file.write(text)
    os.replace(file.name, path)
