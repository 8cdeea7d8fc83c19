"""Keeps 50 K characters, not 50 KB."""

BREAKS = {"run_command": 5}
REPLACE = {
    ("file.seek(-min(size, MAX_BYTES), os.SEEK_END)"): "file.seek(0)",
    'output = tail.decode(errors="replace")': (
        'output = tail.decode(errors="replace")[-MAX_BYTES:]'
    ),
    "len(tail) < size": "len(output.encode()) < size",
}
