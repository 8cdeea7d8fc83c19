"""Rolls back after a cancel too."""

BREAKS = {"guard_workspace": 4}
REPLACE = {
    "    except Exception:\n": "    except BaseException:\n",
}
