"""Takes the :: of a path for an assignment."""

BREAKS = {"sanitize_error_message": 4}
REPLACE = {"\\s*[=:]\\s*": "\\s*[=:]:*\\s*"}
