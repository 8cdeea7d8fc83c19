"""Looks for Connection and Timeout only at the end of a class's name."""

BREAKS = {"choose_recovery": 5}
REPLACE = {
    ('"Connection" in classes or "Timeout" in classes'): (
        "any(\n"
        '        name.removesuffix("Error").removesuffix("Mixin").endswith(("Connection", "Ti'
        'meout"))\n'
        "        for name in classes.split()\n"
        "    )"
    ),
}
