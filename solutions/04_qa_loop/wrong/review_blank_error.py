"""Describes a failure with str(error), which may be empty."""

BREAKS = {"run_qa_reviewer": 4}
REPLACE = {
    'f"The session failed: {error!r}"': "str(error)",
}
