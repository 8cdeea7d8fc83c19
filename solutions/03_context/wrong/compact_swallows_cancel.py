"""Takes a cancel for a failed summary."""

BREAKS = "auto_compact"
REPLACE = {
    "    except Exception:\n": "    except BaseException:\n",
}
