"""Rolls back after a cancel too."""

BREAKS = "guard_workspace"
REPLACE = {
    "    except Exception:\n": "    except BaseException:\n",
}
