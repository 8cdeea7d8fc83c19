"""Cuts ...DATABASE and ...DATABASE-MOBILE to the same 15 characters."""

BREAKS = {"status_report": 4}


def status_report(db, width=15):
    lines = []
    for name, status, count, _ in db.execute("SELECT * FROM tasks ORDER BY id"):
        name = name if len(name) <= width else name[: width - 1] + "~"
        lines.append(f"{name:<{width}} {status} {count}")
    return lines
