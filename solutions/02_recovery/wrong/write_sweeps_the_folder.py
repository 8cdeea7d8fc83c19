"""Deletes other programs' temporary files along with its own."""

BREAKS = {"write_json_atomic": 3}
REPLACE = {
    "temporary.unlink(missing_ok=True)": '[each.unlink() for each in path.parent.glob("*.tmp")]'
}
