"""Counts from the server's Date header, not from now."""

BREAKS = {"parse_retry_after": 3}
REPLACE = {
    "seconds = _seconds_until(text)": (
        "seconds = _seconds_until(text)\n"
        '        seconds = seconds and seconds - (_seconds_until(values.get("date", "")) '
        "or 0)"
    )
}
