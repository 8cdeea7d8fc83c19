"""Takes a value's first = for part of the sign."""

BREAKS = {"sanitize_error_message": 3}
REPLACE = {"\\s*[=:]\\s*": "\\s*[=:]=?\\s*"}
