"""The checks of lab 6. README.md states every rule they test; redispatch_checks/ has the cases."""

import pytest
from redispatch_checks import failures, ids, lookups, migrations, notices, races, reports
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
    ids.judge(lab, ids.NESTED, ["root_id", "retests"])


@task("parse_task_id", points=4, hint="Read rule 2 again, one clause at a time.")
def test_parse_development(lab):
    """Drops one TEST- for the development id."""
    ids.judge(lab, ids.DEVELOPMENT, ["development_id"])


@task("parse_task_id", points=4, hint="Which part of this id is a prefix, by rule 3?")
def test_parse_lookalikes(lab):
    """Leaves alone what only looks like a prefix."""
    ids.judge(lab, ids.LOOKALIKES)


@task("parse_task_id", points=2, hint="An id may hold any text, after any number of prefixes.")
def test_parse_combined(lab):
    """Gets any mix of prefixes and names right."""
    ids.judge(lab, ids.ANY_NAME)


# Task 2


@task("find_task", points=4, hint="What does your query give, with a row and without one?")
def test_find(lab, databases):
    """Gives the task, or None."""
    lookups.judge(lab, databases, lookups.PLAIN)


@task("find_task", points=3, hint="Is the id looked up just as you were given it, and only so?")
def test_find_exact(lab, databases):
    """Does not take WEBDEV-A for DEV-A."""
    lookups.judge(lab, databases, lookups.EXACT)


@task("find_task", points=2, hint="Does anything treat this id as a pattern?")
def test_find_wildcards(lab, databases):
    """Treats wildcards in an id as ordinary characters."""
    lookups.judge(lab, databases, lookups.WILDCARDS)


@task("find_task", points=3, hint="Does the id reach SQLite unchanged, as a parameter?")
def test_find_quotes(lab, databases):
    """Treats quotes in an id as ordinary characters."""
    lookups.judge(lab, databases, lookups.QUOTES)


@task("find_task", points=1, hint="Is the id looked up just as you were given it, and only so?")
def test_find_any_text(lab, databases):
    """Tells any two ids apart."""
    lookups.judge(lab, databases, lookups.ANY_TEXT)


@task("find_task", points=2, hint="Read the row on every call, and only read.")
def test_find_only_reads(lab, databases):
    """Gives the row as it is now, and changes nothing."""
    lookups.judge_fresh(lab, databases)


# Task 3

TABLE = "Go down the table of rule 2 with this task and this notice."


@task("dispatch_retest", points=4, hint=TABLE)
def test_dispatch_retest(lab, databases):
    """Retests under the same id, and counts in the column."""
    notices.judge(lab, databases, notices.RETESTS, notices.decision, notices.change)


@task("dispatch_retest", points=4, hint=TABLE)
def test_dispatch_budget(lab, databases):
    """Escalates once, after 3 retests."""
    notices.judge(lab, databases, notices.BUDGETS, notices.decision, notices.change)


@task("dispatch_retest", points=4, hint=TABLE)
def test_dispatch_repeats(lab, databases):
    """Acts once on a notice that arrives again."""
    notices.judge(lab, databases, notices.REPEATS, notices.decision, notices.change)


@task("dispatch_retest", points=2, hint="Compare the row that you add with rule 3.")
def test_dispatch_log(lab, databases):
    """Logs every decision."""
    notices.judge(lab, databases, notices.WHOLE_LIVES, notices.log)


@task("dispatch_retest", points=2, hint="Read the last column of the table again.")
def test_dispatch_time(lab, databases):
    """Sets updated_at when it changes the task, and changes no other task."""
    notices.judge_first(lab, databases)
    notices.judge(lab, databases, notices.WHOLE_LIVES, notices.timestamp, notices.other_tasks)


@task("dispatch_retest", points=2, hint="Rule 1 comes before everything else.")
def test_dispatch_unknown(lab, databases):
    """Raises KeyError for an unknown task, and only then."""
    notices.judge_first(lab, databases)
    notices.judge_unknown(lab, databases)


@task("dispatch_retest", points=2, hint="An id is only a name, and may hold any text.", timeout=5)
def test_dispatch_any_text(lab, databases):
    """Tells any two tasks apart, and any two notices."""
    sides = notices.decision, notices.change, notices.other_tasks, notices.logged_ids
    notices.judge(lab, databases, notices.ANY_TEXT, *sides)


@task("dispatch_retest", points=3, hint="What is committed between your statements?")
def test_dispatch_atomic(lab, databases):
    """Never updates without logging, in a crash."""
    notices.judge_first(lab, databases)
    for case in notices.EACH_KIND:
        failures.judge_crashes(notices.work(lab, databases, case))


@task("dispatch_retest", points=2, hint="Follow this error out of your function.", timeout=5)
def test_dispatch_errors(lab, databases):
    """Rolls back after an error at any step, and lets the error out."""
    notices.judge_first(lab, databases)
    writes = {"INSERT ON decisions": "logging", "UPDATE ON tasks": "the update"}
    for case in notices.EACH_KIND:
        failures.judge_each_statement(notices.work(lab, databases, case))
    work = notices.work(lab, databases, notices.FIRST)
    failures.judge_writes(work, writes)
    failures.judge_lock(work)
    failures.judge_helper(work, "find")


@task("dispatch_retest", points=5, hint="When can another worker get in?", timeout=5)
def test_dispatch_race(lab, databases):
    """Dispatches once when two workers race."""
    notices.judge_first(lab, databases)
    for case, theirs in races.RACES:
        races.judge(lab, databases, case, theirs)
    races.judge_own_find(lab, databases)


# Task 4


@task("migrate_legacy", points=4, hint="Which of these rows have the same root id?")
def test_migrate_folds(lab, databases):
    """Leaves one row for each task."""
    migrations.judge(lab, databases, migrations.FOLDS, migrations.one_row_each)


@task("migrate_legacy", points=2, hint="Count the ids that start with RETEST-, and compare.")
def test_migrate_result(lab, databases):
    """Returns the number of rows that had a prefix."""
    migrations.judge(lab, databases, migrations.FOLDS, migrations.result)


@task("migrate_legacy", points=4, hint="Look at both numbers of every row.")
def test_migrate_counts(lab, databases):
    """Gives each task the right retry_count."""
    migrations.judge_first(lab, databases)
    migrations.judge(lab, databases, migrations.COUNTS, migrations.counts)


@task("migrate_legacy", points=4, hint="Which one of these rows does rule 3 choose?")
def test_migrate_statuses(lab, databases):
    """Keeps the newest status."""
    migrations.judge_first(lab, databases)
    migrations.judge(lab, databases, migrations.NEWEST, migrations.newest)


@task("migrate_legacy", points=3, hint="What does your code do where there is nothing to fold?")
def test_migrate_twice(lab, databases):
    """Changes nothing else, and is safe to run twice."""
    migrations.judge_first(lab, databases)
    migrations.judge_the_rest(lab, databases)


# No rule asks for speed, so the checks with over 1,000 rows leave time for a slow answer.
@task(
    "migrate_legacy", points=2, hint="An id may hold any text, in a table of any size.", timeout=30
)
def test_migrate_any_table(lab, databases):
    """Tells any two tasks apart, also among hundreds."""
    sides = migrations.one_row_each, migrations.result, migrations.counts, migrations.newest
    migrations.judge(lab, databases, [*migrations.ANY_TEXT, migrations.MANY], *sides)


@task("migrate_legacy", points=2, hint="Follow this error out of your function.", timeout=5)
def test_migrate_errors(lab, databases):
    """Rolls back after an error at any step, and lets the error out."""
    migrations.judge_first(lab, databases)
    work = migrations.work(lab, databases, [*migrations.BOTH, migrations.ORPHAN])
    failures.judge_writes(work, migrations.WRITES)
    failures.judge_each_statement(work)
    failures.judge_lock(work)
    failures.judge_helper(work, "parse")


@task("migrate_legacy", points=4, hint="What is committed between your statements?", timeout=30)
def test_migrate_atomic(lab, databases):
    """Loses no row in a crash."""
    migrations.judge_first(lab, databases)
    for families in ([*migrations.BOTH, migrations.ORPHAN], [migrations.ORPHAN], migrations.MANY):
        failures.judge_crashes(migrations.work(lab, databases, families))


# Task 5

TAKEN = "How does your code know that a name is still free?"


@task("status_report", points=2, hint="Start with one SELECT, and one f-string for each row.")
def test_report_lines(lab, databases):
    """Gives a line for each task, and changes nothing."""
    reports.judge(lab, databases, reports.SHORT, reports.names)
    reports.judge_fresh(lab, databases)


@task("status_report", points=2, hint="Compare your order with that of sorted() on the ids.")
def test_report_order(lab, databases):
    """Sorts the lines by id."""
    reports.judge(lab, databases, reports.SORTED, reports.order)


@task("status_report", points=1, hint="Does every name take up the same room?")
def test_report_columns(lab, databases):
    """Starts the statuses in one column."""
    reports.judge(lab, databases, reports.LINED_UP, reports.columns)


@task("status_report", points=3, hint="Compare the id's length with `width`, by rules 2 and 3.")
def test_report_shortens(lab, databases):
    """Shortens long ids to the width, and no others."""
    reports.judge(lab, databases, reports.LONG, reports.names)


@task("status_report", points=1, hint="Rules 2 and 3 count characters, in any language.")
def test_report_non_ascii(lab, databases):
    """Measures an id in characters."""
    reports.judge(lab, databases, reports.NON_ASCII, reports.names)


@task("status_report", points=3, hint="These ids start alike. What tells their names apart?")
def test_report_same_start(lab, databases):
    """Tells ...DATABASE from ...DATABASE-MOBILE."""
    reports.judge(lab, databases, reports.SAME_START, reports.names, reports.distinct)


@task("status_report", points=3, hint=TAKEN, timeout=5)
def test_report_same_ends(lab, databases):
    """Tells apart ids that differ only in the middle."""
    reports.judge(lab, databases, reports.SAME_ENDS, reports.names, reports.distinct)
    for case in reports.COPIED:
        reports.judge_copycats(lab, databases, case)
    reports.judge_strangers(lab, databases)
