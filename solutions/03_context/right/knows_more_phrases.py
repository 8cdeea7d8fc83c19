"""Also backs off when an error's text speaks of a time-out or a connection."""

REPLACE = {
    '"too many tokens", "overloaded"):': (
        '"too many tokens", "overloaded", "timeout", "connection"):'
    )
}
