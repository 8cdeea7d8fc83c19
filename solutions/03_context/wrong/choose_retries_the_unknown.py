"""Backs off from every error that it does not know."""

BREAKS = {"choose_recovery": 6}
REPLACE = {
    (
        "        return Recovery.BACK_OFF\n    return Recovery.FAIL"
    ): "        pass\n    return Recovery.BACK_OFF",
}
