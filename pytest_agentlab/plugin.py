"""Options, marker, fixtures and hooks."""
