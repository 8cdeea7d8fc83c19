"""Renames while the content is still in the buffer."""

BREAKS = {"write_json_atomic": 1}


def write_json_atomic(path, data):
    text = json.dumps(data)
    with open(f"{path}.tmp", "w") as file:
        file.write(text)
        os.replace(file.name, path)
