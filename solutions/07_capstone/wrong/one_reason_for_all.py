"""Never says why it stopped."""

BREAKS = "finishes"
REPLACE = {"reason=str(stop)": 'reason="failed"'}
