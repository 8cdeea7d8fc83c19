"""Takes every path that starts with a claimed one for the agent's, app.py.bak too."""

BREAKS = {"guard_workspace": 3}
REPLACE = {
    "agent = files & claimed": (
        "agent = {name for name in files if name.startswith(tuple(claimed))}"
    ),
    "files - claimed": "files - agent",
}
