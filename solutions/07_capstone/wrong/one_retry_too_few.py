"""Takes max_retries for the number of attempts."""

BREAKS = "finishes"
REPLACE = {"retries == limits.max_retries": "retries + 1 >= limits.max_retries"}
