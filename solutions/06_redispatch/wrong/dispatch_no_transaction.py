"""Counts on `with db:`, which begins nothing on this connection."""

BREAKS = {"dispatch_retest": [4, 5]}
REPLACE = {'we commit.\n        db.execute("BEGIN IMMEDIATE")': "we commit."}
