"""Takes a cancel for a failed session."""

BREAKS = "run_qa_reviewer"
REPLACE = {
    ("    except Exception as error:\n        return Review("): (
        "    except BaseException as error:\n        return Review("
    ),
}
