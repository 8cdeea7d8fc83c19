"""Asks for a summary without saying what it must cover."""

BREAKS = {"auto_compact": 1}
REPLACE = {
    " Cover {'; '.join(SUMMARY_TOPICS)}.": "",
}
