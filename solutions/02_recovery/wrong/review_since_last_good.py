"""Credits this attempt with an earlier attempt's commits."""

BREAKS = {"review_attempt": 1}
REPLACE = {"head != attempt.commit_before": 'head != read_json(project.memory)["last_good_commit"]'}
