"""Reports an issue at its third sighting, and never again."""

BREAKS = "detect_recurring_issues"
REPLACE = {
    "sightings >= MAX": "sightings == MAX",
}
