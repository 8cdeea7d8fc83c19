"""Indents the lines of each text, or sends it as JSON, and strips the whole prompt."""

REPLACE = {
    '{issue.title}: {issue.detail}"': '{issue.title}: {_indented(issue.detail)}"',
    'could not be used. {previous_error}"': 'could not be used. {json.dumps(previous_error)}"',
}


def _indented(text):
    return "\n  > ".join(text.splitlines())


def generate_subtask_prompt(subtask, memory):
    notes = [n.text for n in memory.notes if not n.files or set(n.files) & set(subtask.files)]
    parts = [subtask.goal, *subtask.files, *notes, *subtask.patterns]
    return ("Your subtask:\n" + "".join(f"* {_indented(part)}\n" for part in parts)).strip()
