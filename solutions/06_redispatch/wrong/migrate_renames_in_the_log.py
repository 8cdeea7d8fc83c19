"""Folds the ids in the log too."""

BREAKS = {"migrate_legacy": 4}
REPLACE = {
    "        folded = 0\n": (
        "        folded = 0\n"
        "        db.execute(\"UPDATE decisions SET task_id = replace(task_id, 'RETEST-', "
        "'')\")\n"
    ),
}
