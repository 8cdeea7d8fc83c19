"""Asks for a summary without saying what it must cover."""

BREAKS = "auto_compact"
REPLACE = {
    " Cover {'; '.join(SUMMARY_TOPICS)}.": "",
}
