"""Lets a broken connection end the whole loop."""

BREAKS = "run_qa_fixer"
REPLACE = {
    "    except Exception:\n": "    except AgentError:\n",
}
