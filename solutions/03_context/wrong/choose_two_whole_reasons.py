"""Knows only two stop reasons as whole, and so continues a refusal."""

BREAKS = {"choose_recovery": 2}
REPLACE = {
    'outcome.stop_reason == "max_tokens"': 'outcome.stop_reason not in ("end_turn", "tool_use")',
}
