"""Offers a rollback whenever files are changed, though a commit happened too."""

BREAKS = {"plan_recovery": 4}
REPLACE = {
    ("after.head != before.head or failure.outside_effect"): (
        "(after.head != before.head or failure.outside_effect) and not after.changed_files"
    ),
}
