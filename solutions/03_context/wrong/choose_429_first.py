"""Takes every 429 for throttling."""

BREAKS = {"choose_recovery": 3}
REPLACE = {
    "    # Both of these": (
        "    if status == 429:\n        return Recovery.BACK_OFF\n    # Both of these"
    ),
}
