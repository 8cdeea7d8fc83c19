"""Lets a broken connection end the whole loop."""

BREAKS = {"run_qa_fixer": 3}
REPLACE = {
    "    except Exception:\n": "    except AgentError:\n",
}
