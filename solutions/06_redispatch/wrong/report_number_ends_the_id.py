"""Puts a number at the end of a name that is taken, though the id may end in it."""

BREAKS = {"status_report": 4}
REPLACE = {
    'number = f"~{len(lines) + 1}"': "number = str(len(lines))",
    "lines: dict[str, str] = {}": "lines = []",
    "if name in lines:": "if name in [line.split()[0] for line in lines]:",
    'lines[name] = f"{name:<{width}}  {status:<9}  {retry_count}"': (
        'lines.append(f"{name:<{width}}  {status:<9}  {retry_count}")'
    ),
    "list(lines.values())": "lines",
}
