"""Logs the raw message, at the debug level."""

BREAKS = {"sanitize_error_message": []}
REPLACE = {
    "import random\n": "import logging\nimport random\n",
    "    pieces, done =": '    logging.getLogger("retry").debug(message)\n    pieces, done =',
}
