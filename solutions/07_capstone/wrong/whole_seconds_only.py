"""Rounds call_timeout down."""

BREAKS = {"finishes": 3}
REPLACE = {
    "asyncio.timeout(limits.call_timeout)": "asyncio.timeout(int(limits.call_timeout))",
}
