"""Names the log after the command, so a second run overwrites the first one's."""

BREAKS = {"run_command": 2}
REPLACE = {
    "tempfile.NamedTemporaryFile(dir=log_dir, delete=False)": (
        'open(log_dir / f"{hash(tuple(argv))}.log", "wb")'
    ),
}
