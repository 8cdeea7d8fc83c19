"""Lets a group of exceptions through."""

BREAKS = {"auto_compact": 5}
REPLACE = {
    "    except Exception:\n": "    except ExceptionGroup:\n        raise\n    except Exception:\n",
}
