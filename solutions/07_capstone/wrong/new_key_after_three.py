"""Changes the key after three attempts."""

BREAKS = {"each_effect_once": 1}
REPLACE = {
    "        retries += 1": (
        "        retries += 1\n"
        "        if retries == 3 and call.keywords:\n"
        '            call.keywords["idempotency_key"] += "-again"'
    ),
}
