"""Keeps one fixer for all the rounds."""

import functools

BREAKS = {"run_qa_fixer": 1}
REPLACE = {
    'create_client("qa_fixer", project, EDITING_TOOLS)': "fixer(create_client, project)",
}


@functools.cache
def fixer(create_client, project):
    return create_client("qa_fixer", project, EDITING_TOOLS)
