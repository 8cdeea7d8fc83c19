"""Sorts the finished lines, and not the ids."""

BREAKS = {"status_report": []}


def status_report(db, width=15):
    lines = []
    for number, row in enumerate(db.execute("SELECT * FROM tasks ORDER BY id")):
        name = row[0] if len(row[0]) <= width else f"{row[0][: width - 3]}~{number:02}"
        lines.append(f"{name:<{width}} {row[1]} {row[2]}")
    return sorted(lines)
