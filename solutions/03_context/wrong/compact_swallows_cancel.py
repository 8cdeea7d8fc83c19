"""Takes a cancel for a failed summary."""

BREAKS = {"auto_compact": 5}
REPLACE = {
    "    except Exception:\n": "    except BaseException:\n",
}
