"""Still reads numbers from the text when there is a status_code."""

BREAKS = {"classify_error": 7}
REPLACE = {"statuses = {status}": "statuses = {status, *map(int, _STATUS.findall(text))}"}
