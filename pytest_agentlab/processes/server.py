"""The warm grader's own process: it collects a lab once, and forks a worker for each answer.

It never sees an answer or a verdict, so no worker can inherit another student's work. Where
forking is not safe, it becomes the one worker itself.
"""

import gc
import os
import shutil
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.grading.checks import blank_result
from pytest_agentlab.grading.collect import collect
from pytest_agentlab.grading.suite import Suite
from pytest_agentlab.processes import children, confinement
from pytest_agentlab.processes.channel import Channel, Message
from pytest_agentlab.processes.worker import Worker


def main(channel: Channel, suite: Suite | None = None) -> None:
    """`suite` is given if this process was forked from one that had collected the lab."""
    settings = channel.receive() or {}
    stack = os.dup(2)
    os.dup2(1, 2)  # whatever pytest has to say goes with the output
    sys.stdout = sys.stderr = open(1, "w", 1, "utf-8", "replace", closefd=False)  # noqa: SIM115

    def serve(suite: Suite) -> None:
        os.dup2(stack, 2)
        os.close(stack)
        children.exit_after(partial(_serve, suite, channel, settings))

    try:
        if suite:
            serve(suite)
        collect(Lab(Path(settings["lab"])), settings["seed"], settings["hidden"], then=serve)
    except InputError as error:
        channel.send({"error": str(error)})


def _serve(suite: Suite, channel: Channel, settings: Message) -> None:
    scratch, forks = Path(settings["scratch"]), children.can_fork()
    has_examples = forks and settings["many"]
    if has_examples:
        suite.warm_up()
    if settings["confinement"]:
        confinement.confine(**settings["confinement"], own_servers=suite.starts_servers)
    blank, checks = blank_result(suite.lab, suite.checks).to_json(), list(map(vars, suite.checks))
    folders = [str(scratch), *settings["shared"]]
    kept = confinement.entries(folders)
    worker = Worker(suite, scratch)
    channel.send({"blank": blank, "checks": checks, "forks": forks, "has_examples": has_examples})
    if forks:
        _fork_workers(channel, worker, folders, kept)
    else:
        channel.receive()
        worker.work(channel)


def _fork_workers(channel: Channel, worker: Worker, folders: list[str], kept: list[str]) -> None:
    """`folders` are those that an answer may be able to change, and `kept` is what they held."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    children.prctl(children.SET_CHILD_SUBREAPER, 1)
    gc.freeze()  # or a worker's first garbage collection would copy every page of this process
    clean = _sweep(folders, kept)
    while descriptors := channel.receive_descriptors():
        if (pid := os.fork()) == 0:
            channel.socket.close()
            os.setsid()
            children.prctl(children.SET_DUMPABLE, 1)  # the supervisor measures it through /proc
            children.exit_after(partial(worker.work, children.attach(*descriptors)))
        for descriptor in descriptors:
            os.close(descriptor)
        code = children.outlive(pid)
        # What cannot be put right goes with this process, and the next worker gets a new one.
        channel.send({"code": code, "reusable": _sweep(folders, kept) == clean})


def _sweep(folders: list[str], kept: list[str]) -> list[object]:
    """Remove what was added to `folders`, and return the state that is left."""
    for path in set(confinement.entries(folders)) - set(kept):
        shutil.rmtree(path, ignore_errors=True)
        with suppress(OSError):
            os.unlink(path)
    return confinement.state(folders)
