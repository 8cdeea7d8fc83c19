"""Writes every command to the same log."""

BREAKS = "run_command"
REPLACE = {
    (
        "tempfile.NamedTemporaryFile(dir=log_dir, delete=False)"
    ): 'open(log_dir / "command.log", "wb")',
}
