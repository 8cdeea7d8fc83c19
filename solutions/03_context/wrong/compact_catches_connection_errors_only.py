"""Falls back only after a connection error."""

BREAKS = {"auto_compact": 5}
REPLACE = {
    "    except Exception:\n": "    except OSError:\n",
}
