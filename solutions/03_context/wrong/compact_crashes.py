"""Lets a failed summary end the run."""

BREAKS = "auto_compact"
REPLACE = {
    ('    except Exception:\n        summary = ""'): "    finally:\n        pass",
}
