"""Records the first error of an ExceptionGroup, and not the group."""

BREAKS = {"run_pipeline": 2}
REPLACE = {
    "                return error": (
        "                return error.exceptions[0] if isinstance(error, ExceptionGroup) else error"
    ),
}
