"""Lets a failed summary end the run."""

BREAKS = {"auto_compact": 5}
REPLACE = {
    ('    except Exception:\n        summary = ""'): "    finally:\n        pass",
}
