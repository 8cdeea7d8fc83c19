"""Counts lines with str.splitlines, which splits at more than line feeds."""

BREAKS = {"run_command": 5}
REPLACE = {
    'tail.decode(errors="replace")': (
        '"".join(tail.decode(errors="replace").splitlines(keepends=True)[-MAX_LINES:])'
    ),
}
