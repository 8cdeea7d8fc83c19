"""The checks of lab 6. README.md states every rule they test; redispatch_checks/ has the cases."""

import pytest
from redispatch_checks import ids, lookups, migrations, notices, reports
from redispatch_checks.databases import Databases

task = pytest.mark.task


@pytest.fixture
def databases(lab, tmp_path):
    with Databases(lab, tmp_path) as made:
        yield made


# Task 1


@task("parse_task_id", points=5, hint="Take off one prefix at a time, and count.")
def test_parse_nested(lab):
    """Finds the root id, and counts the RETEST- prefixes."""
    ids.judge(lab, ids.NESTED)


@task("parse_task_id", points=4, hint=ids.ONCE)
def test_parse_development(lab):
    """Drops one TEST- for the development id."""
    ids.judge(lab, ids.DEVELOPMENT)


@task("parse_task_id", points=4, hint=ids.INSIDE)
def test_parse_lookalikes(lab):
    """Leaves alone what only looks like a prefix."""
    ids.judge(lab, ids.LOOKALIKES)


@task("parse_task_id", points=2, hint="Use startswith and removeprefix, and nothing cleverer.")
def test_parse_combined(lab):
    """Gets any mix of prefixes and names right."""
    ids.judge(lab, ids.COMBINED)


# Task 2


@task("find_task", points=4, hint="Select the four columns, in the order of Task's fields.")
def test_find(lab, databases):
    """Gives the task, or None."""
    lookups.judge(lab, databases, lookups.PLAIN)


@task("find_task", points=5, hint=lookups.EQUALS)
def test_find_exact(lab, databases):
    """Does not take WEBDEV-A for DEV-A."""
    lookups.judge(lab, databases, lookups.EXACT)


@task("find_task", points=3, hint=lookups.EQUALS)
def test_find_wildcards(lab, databases):
    """Treats wildcards in an id as ordinary characters."""
    lookups.judge(lab, databases, lookups.WILDCARDS)


@task("find_task", points=3, hint="Pass the id as a parameter, not inside the SQL.")
def test_find_quotes(lab, databases):
    """Treats quotes in an id as ordinary characters."""
    lookups.judge(lab, databases, lookups.QUOTES)


# Task 3


@task("dispatch_retest", points=6, hint="Update the task's own row. Never insert one.")
def test_dispatch_retest(lab, databases):
    """Retests under the same id, counts in the column, and logs it."""
    notices.judge(lab, databases, notices.RETESTS)


@task("dispatch_retest", points=6, hint=notices.ONCE)
def test_dispatch_budget(lab, databases):
    """Escalates once, after 3 retests."""
    notices.judge(lab, databases, notices.BUDGETS)


@task("dispatch_retest", points=5, hint=notices.IN_THE_LOG)
def test_dispatch_repeats(lab, databases):
    """Acts once on a notice that arrives again."""
    notices.judge(lab, databases, notices.REPEATS)


@task("dispatch_retest", points=2, hint="find(db, task_id) gives None for an unknown task.")
def test_dispatch_unknown(lab, databases):
    """Raises KeyError for an unknown task, and only then."""
    notices.judge(lab, databases, [notices.FIRST])
    notices.judge_unknown(lab, databases)


@task("dispatch_retest", points=5, hint="Update and log in one transaction.", timeout=5)
def test_dispatch_atomic(lab, databases):
    """Never updates without logging, in a crash or after an error."""
    notices.judge_failures(lab, databases)
    notices.judge_crashes(lab, databases)


@task("dispatch_retest", points=6, hint=notices.LOCK, timeout=5)
def test_dispatch_race(lab, databases):
    """Dispatches once when two workers race."""
    for case, alone in (notices.SAME_NOTICE, notices.TWO_NOTICES, notices.TWO_ESCALATIONS):
        notices.judge_race(lab, databases, case, alone)


# Task 4


@task("migrate_legacy", points=6, hint=migrations.APART)
def test_migrate_folds(lab, databases):
    """Leaves one row for each task."""
    migrations.judge(lab, databases, migrations.FOLDS)


@task("migrate_legacy", points=5, hint=migrations.LARGEST)
def test_migrate_counts(lab, databases):
    """Gives each task the right retry_count."""
    migrations.judge(lab, databases, migrations.COUNTS)


@task("migrate_legacy", points=5, hint=migrations.BY_TIME)
def test_migrate_statuses(lab, databases):
    """Keeps the newest status."""
    migrations.judge(lab, databases, migrations.STATUSES)


@task("migrate_legacy", points=3, hint="A row with no prefix may already have a count.")
def test_migrate_twice(lab, databases):
    """Is safe to run twice."""
    migrations.judge(lab, databases, migrations.AGAIN, twice=True)


@task("migrate_legacy", points=6, hint="Do all of it in one transaction.", timeout=5)
def test_migrate_atomic(lab, databases):
    """Loses no row in a crash or after an error."""
    migrations.judge_crashes(lab, databases)
    for task_id in ("RETEST-DEV-B", "RETEST-DEV-A"):
        migrations.judge_failure(lab, databases, task_id)


# Task 5


@task("status_report", points=4, hint="Start with ORDER BY id, and one f-string.")
def test_report_lines(lab, databases):
    """Gives a line for each task, in order and in columns."""
    reports.judge(lab, databases, reports.SHORT)


@task("status_report", points=3, hint="Shorten an id only if it is longer than `width`.")
def test_report_shortens(lab, databases):
    """Shortens long ids to the width, and no others."""
    reports.judge(lab, databases, reports.LONG)


@task("status_report", points=4, hint=reports.ENDS)
def test_report_same_start(lab, databases):
    """Tells ...DATABASE from ...DATABASE-MOBILE."""
    reports.judge(lab, databases, reports.SAME_START)


@task("status_report", points=4, hint=reports.MIDDLE)
def test_report_same_ends(lab, databases):
    """Tells apart ids that differ only in the middle."""
    reports.judge(lab, databases, reports.SAME_ENDS)
