"""Reports an issue at its third sighting, and never again."""

BREAKS = {"detect_recurring_issues": 2}
REPLACE = {
    "sightings >= MAX": "sightings == MAX",
}
