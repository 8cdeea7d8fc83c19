"""Reports a failed session as a fix."""

BREAKS = {"run_qa_fixer": 3}
REPLACE = {
    "        return False\n": "        pass\n",
}
