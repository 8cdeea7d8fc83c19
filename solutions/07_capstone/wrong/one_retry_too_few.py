"""Takes max_retries for the number of attempts."""

BREAKS = {"finishes": 3}
REPLACE = {"retries == limits.max_retries": "retries + 1 >= limits.max_retries"}
