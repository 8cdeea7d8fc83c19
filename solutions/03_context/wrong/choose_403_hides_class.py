"""Ignores the class of an error whose status is 403."""

BREAKS = {"choose_recovery": 5}
REPLACE = {
    ('"Connection" in classes or "Timeout" in classes'): (
        'status != 403 and ("Connection" in classes or "Timeout" in classes)'
    ),
}
