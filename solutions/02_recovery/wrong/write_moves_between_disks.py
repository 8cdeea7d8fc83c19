"""Uses shutil.move, which copies when it cannot rename."""

import shutil
import tempfile

BREAKS = {"write_json_atomic": [1, 2]}


def write_json_atomic(path, data):
    text = json.dumps(data)
    with tempfile.NamedTemporaryFile("w", delete=False) as file:
        file.write(text)
    shutil.move(file.name, path)
