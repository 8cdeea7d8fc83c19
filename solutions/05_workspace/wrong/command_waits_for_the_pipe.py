"""Reads a pipe to its end, which a grandchild holds open; loses it at a time-out."""

BREAKS = {"run_command": 3}
REPLACE = {
    "stdout=log,": "stdout=subprocess.PIPE,",
    "stderr=log,": "stderr=subprocess.STDOUT,",
    ("await asyncio.wait_for(process.wait(), timeout)"): (
        "data, _ = await asyncio.wait_for(process.communicate(), timeout)\n"
        "        Path(log.name).write_bytes(data)"
    ),
}
