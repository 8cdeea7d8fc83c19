"""Takes a cancel for a failed fix."""

BREAKS = "run_qa_fixer"
REPLACE = {
    "    except Exception:\n": "    except BaseException:\n",
}
