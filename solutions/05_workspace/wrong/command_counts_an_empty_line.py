"""Counts the nothing after the last line break as a line."""

BREAKS = {"run_command": 5}
REPLACE = {
    'b"".join(file.readlines()[-MAX_LINES:])': (
        'b"\\n".join(file.read().split(b"\\n")[-MAX_LINES:])'
    ),
}
