"""Writes the memory in a way that a crash can destroy."""

BREAKS = {"review_attempt": 4}
REPLACE = {"save(project.memory, memory)": "project.memory.write_text(json.dumps(memory))"}
