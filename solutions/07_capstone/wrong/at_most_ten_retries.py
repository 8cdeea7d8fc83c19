"""Makes no more than 10 retries, whatever the limit."""

BREAKS = {"finishes": 3}
REPLACE = {
    "retries == limits.max_retries": "retries == min(limits.max_retries, 10)",
}
