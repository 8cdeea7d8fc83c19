"""Takes issues for the same if they differ only in case."""

BREAKS = {"run_qa_fixer": 2}
REPLACE = {
    "for issue in issues]\n    prompt": (
        "for issue in issues]\n"
        "    lines = list({line.lower(): line for line in lines}.values())\n"
        "    prompt"
    ),
}
