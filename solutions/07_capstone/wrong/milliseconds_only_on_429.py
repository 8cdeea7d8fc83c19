"""Does not read retry-after-ms on a server error."""

BREAKS = {"waits_as_asked": 2}
REPLACE = {
    'headers.get("retry-after-ms", "")': (
        'headers.get("retry-after-ms", "") if status < 500 else ""'
    ),
    "    value = headers": '    status = getattr(error, "status_code", 0)\n    value = headers',
}
