"""Leaves out tool arguments that are 0 or False."""

BREAKS = {"auto_compact": 3}
REPLACE = {
    "json.dumps(message,": "json.dumps(_tidy(message),",
}


def _tidy(value):
    if isinstance(value, dict):
        return {name: _tidy(each) for name, each in value.items() if each}
    return list(map(_tidy, value)) if isinstance(value, list) else value
