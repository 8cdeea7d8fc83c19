"""Returns the last decision in the log, which may by then be another worker's."""

BREAKS = {"dispatch_retest": 5}
REPLACE = {
    "    return decision\n": (
        '    return Decision(db.execute("SELECT * FROM decisions").fetchall()[-1][3])\n'
    ),
}
