"""Never says why it stopped."""

BREAKS = {"finishes": 4}
REPLACE = {"reason=str(stop)": 'reason="failed"'}
