"""Takes under 1,000 milliseconds for seconds."""

BREAKS = {"finishes": 3}
REPLACE = {
    ('float(headers.get("retry-after-ms", "")) / 1000'): (
        '(ms := float(headers.get("retry-after-ms", ""))) / (1000 if ms >= 1000 else 1)'
    ),
}
