"""Falls back only after a connection error."""

BREAKS = "auto_compact"
REPLACE = {
    "    except Exception:\n": "    except OSError:\n",
}
