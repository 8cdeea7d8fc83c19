"""The warm grader's own process: it collects a lab once, and forks a worker for each answer.

It never sees an answer or a verdict, so no worker can inherit another student's work. Where
forking is not safe, it becomes the one worker itself.
"""

import gc
import os
import shutil
import socket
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
from pytest_agentlab.processes.worker import work
from pytest_agentlab.sim.clock import Clock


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
        confinement.confine(**settings["confinement"])
    ready = {
        "blank": blank_result(suite.lab, suite.checks).to_json(),
        "checks": [vars(check) for check in suite.checks],
        "forks": forks,
        "has_examples": has_examples,
    }
    channel.send(ready)
    if forks:
        _fork_workers(suite, channel, scratch, settings["shared"])
    else:
        channel.receive()
        work(suite, channel, scratch)


def _fork_workers(suite: Suite, channel: Channel, scratch: Path, shared: list[str]) -> None:
    """`shared` are the folders, besides `scratch`, that an answer may be able to change."""
    assert sys.platform == "linux"
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    children.prctl(children.SET_CHILD_SUBREAPER, 1)
    folders = [str(scratch), *shared]
    kept, before = set(confinement.entries(folders)), confinement.state(folders)
    Clock.warm_up()
    gc.freeze()  # or a worker's first garbage collection would copy every page of this process
    channel.socket.settimeout(None)
    while descriptors := socket.recv_fds(channel.socket, 1, 3)[1]:
        if (worker := os.fork()) == 0:
            channel.socket.close()
            children.exit_after(partial(_become_worker, suite, descriptors, scratch))
        for descriptor in descriptors:
            os.close(descriptor)
        code = children.outlive(worker)
        for path in set(confinement.entries(folders)) - kept:
            shutil.rmtree(path, ignore_errors=True)
            with suppress(OSError):
                os.unlink(path)
        # What cannot be put right goes with this process, and the next worker gets a new one.
        channel.send({"code": code, "reusable": confinement.state(folders) == before})
        channel.socket.settimeout(None)


def _become_worker(suite: Suite, descriptors: list[int], scratch: Path) -> None:
    assert sys.platform == "linux"
    os.setsid()
    os.set_inheritable(descriptors[0], False)
    children.prctl(children.SET_DUMPABLE, 1)  # the supervisor measures it through /proc
    work(suite, children.attach(*descriptors), scratch)
