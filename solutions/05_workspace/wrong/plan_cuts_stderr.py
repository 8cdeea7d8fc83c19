"""Cuts stderr short."""

BREAKS = "plan_recovery"
REPLACE = {
    "evidence[name] = getattr(failure, name)": (
        'evidence[name] = failure.stderr[:500] if name == "stderr" else getattr(failure, name)'
    ),
}
