"""Goes on with the reviewer's client, which has its context and its tools."""

BREAKS = {"run_qa_fixer": 1}
REPLACE = {
    'create_client("qa_reviewer", project, REVIEWER_TOOLS)': (
        "new_reviewer(create_client, project)"
    ),
    'create_client("qa_fixer", project, EDITING_TOOLS)': (
        "REVIEWERS.get(project) or new_reviewer(create_client, project)"
    ),
}


REVIEWERS = {}


def new_reviewer(create_client, project):
    REVIEWERS[project] = create_client("qa_reviewer", project, REVIEWER_TOOLS)
    return REVIEWERS[project]
