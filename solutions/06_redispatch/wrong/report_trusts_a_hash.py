"""Ends a name with 4 digits of a hash, and never looks whether it is taken."""

BREAKS = {"status_report": 4}
REPLACE = {
    "name[len(start) - width :]": "sha256(name.encode()).hexdigest()[:4]",
    "if name in lines:": "if False:",
    "lines[name] =": "lines[task_id] =",
    "import sqlite3\n": "import sqlite3\nfrom hashlib import sha256\n",
}
