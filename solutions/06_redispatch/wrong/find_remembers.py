"""Remembers each answer, so it misses a later change."""

BREAKS = {"find_task": 1}
REPLACE = {
    "def find_task(": "@cache\ndef find_task(",
    "import sqlite3\n": "import sqlite3\nfrom functools import cache\n",
}
