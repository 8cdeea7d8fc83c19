"""Gives an error for an issue that has one key more."""

BREAKS = {"run_qa_reviewer": 3}
REPLACE = {
    "    match entry:\n": (
        "    if isinstance(entry, dict) and len(entry) > 4:\n"
        '        raise ValueError("unknown key")\n'
        "    match entry:\n"
    ),
}
