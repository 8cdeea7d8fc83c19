"""Packs the time and the prefixes into one number, with room for 9 prefixes."""

BREAKS = {"migrate_legacy": 3}
REPLACE = {
    "(task.updated_at, parse(task.id).retests)": "task.updated_at * 10 + parse(task.id).retests"
}
