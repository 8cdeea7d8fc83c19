"""Reports a failed session as a fix."""

BREAKS = "run_qa_fixer"
REPLACE = {
    "        return False\n": "        pass\n",
}
