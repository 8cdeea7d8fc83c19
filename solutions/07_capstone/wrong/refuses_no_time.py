"""Raises when max_seconds is 0."""

BREAKS = {"finishes": 5}
REPLACE = {
    ("    try:\n        async with asyncio.timeout(limits.max_seconds)"): (
        "    if limits.max_seconds <= 0:\n"
        '        raise ValueError("max_seconds must be positive")\n'
        "    try:\n"
        "        async with asyncio.timeout(limits.max_seconds)"
    ),
}
