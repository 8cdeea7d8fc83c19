"""Redacts a secret's text also where it is no secret."""

BREAKS = {"sanitize_error_message": 4}
REPLACE = {
    "pieces.append(message[done:])": (
        "pieces.append(message[done:].replace(value[0], marker) if done and value else "
        "message[done:])"
    )
}
