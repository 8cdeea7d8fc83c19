"""Takes care only when there is a file to lose."""

BREAKS = "write_json_atomic"
REPLACE = {
    "    # A rename is atomic": (
        "    if not path.exists():\n"
        "        path.write_text(json.dumps(data))\n"
        "        return\n"
        "    # A rename is atomic"
    )
}
