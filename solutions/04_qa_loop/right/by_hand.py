"""Drives each client by hand, checks with isinstance, and schedules with a condition."""


async def session(create_client, agent_type, project, tools, prompt):
    client = create_client(agent_type=agent_type, project=project, tools=list(tools))
    await client.connect()
    try:
        await client.query(prompt)
        messages = [message async for message in client.receive_response()]
    finally:
        await client.disconnect()
    if not hasattr(messages[-1], "is_error") or messages[-1].is_error:
        raise RuntimeError("the agent failed")
    return messages[-1].result


async def run_qa_reviewer(project, create_client, previous_error=""):
    import os

    path = os.path.join(project, REPORT)
    if os.path.exists(path):
        os.remove(path)
    try:
        prompt = f"Last error: {previous_error or None}\n{REVIEW_PROMPT}"
        await session(create_client, "qa_reviewer", project, REVIEWER_TOOLS, prompt)
        with open(path, encoding="utf-8-sig") as file:
            report = json.load(file)
        os.remove(path)
        verdict = Verdict(report["status"].lower())
        rows = [
            [entry[key] for key in Issue.__annotations__] for entry in report.get("issues") or []
        ]
        assert all(isinstance(value, str) and value for row in rows for value in row)
        assert verdict is (Verdict.REJECTED if rows else Verdict.APPROVED)
    except Exception as error:
        return Review(Verdict.ERROR, [], type(error).__name__)
    return Review(verdict, [Issue(*row) for row in rows])


async def run_qa_fixer(issues, project, create_client):
    prompt = ""
    for severity in sorted({issue.severity for issue in issues}):
        prompt += f"## {severity.upper()}\n"
        prompt += "".join(f"{i.title}\n{i.detail}\n" for i in issues if i.severity == severity)
    try:
        await session(create_client, "qa_fixer", project, EDITING_TOOLS, prompt)
        return True
    except Exception:
        return False


def detect_recurring_issues(issues, history):
    def key(issue):
        return "".join(c if c.isalnum() else " " for c in issue.title.casefold()).split()

    history += [issues]
    found = []
    for issue in issues:
        count = len([review for review in history if key(issue) in map(key, review)])
        if count > 2 and key(issue) not in map(key, found):
            found.append(issue)
    return found


def generate_subtask_prompt(subtask, memory):
    notes = [
        note
        for note in memory.notes
        if not note.files or any(name in subtask.files for name in note.files)
    ]
    return f"{subtask}\n{notes}"


async def run_qa_loop(
    project,
    create_client,
    *,
    review=run_qa_reviewer,
    fix=run_qa_fixer,
    detect=detect_recurring_issues,
):
    made, history = [], []
    for number in range(1, MAX_REVIEWS + 1):
        options = {"previous_error": made[-1].error} if made else {}
        made.append(await review(project=project, create_client=create_client, **options))
        issues = made[-1].issues
        recurring = detect(issues=issues, history=history)
        if made[-1].verdict == Verdict.APPROVED:
            return QAResult(Outcome.APPROVED, number, [])
        if [each.verdict for each in made[-MAX_ERRORS:]] == [Verdict.ERROR] * MAX_ERRORS:
            return QAResult(Outcome.TOO_MANY_ERRORS, number, [])
        if recurring:
            (project / "FOR_A_PERSON.txt").write_text(repr(recurring), encoding="utf-8")
            return QAResult(Outcome.NEEDS_PERSON, number, recurring)
        if issues and number < MAX_REVIEWS:
            if await fix(issues=issues, project=project, create_client=create_client) is False:
                return QAResult(Outcome.FIX_FAILED, number, issues)
    return QAResult(Outcome.OUT_OF_REVIEWS, MAX_REVIEWS, issues)


async def run_pipeline(
    stages, memory, project, create_client, limit=3, *, make_prompt=generate_subtask_prompt
):
    results, running, changed = {}, [], asyncio.Condition()

    async def run(subtask):
        def free():
            return len(running) < limit and all(
                set(subtask.files).isdisjoint(other.files) for other in running
            )

        async with changed:
            await changed.wait_for(free)
            running.append(subtask)
        try:
            prompt = make_prompt(subtask=subtask, memory=memory)
            results[subtask.id] = await session(
                create_client, "coder", project, EDITING_TOOLS, prompt
            )
        except Exception as error:
            results[subtask.id] = error
        async with changed:
            running.remove(subtask)
            changed.notify_all()

    for stage in stages:
        if all(isinstance(end, str) for end in results.values()):
            async with asyncio.TaskGroup() as group:
                for subtask in reversed(stage):
                    group.create_task(run(subtask))
    return results
