"""What an answer can reach from its sandbox, and what it can leave behind."""

import ast
import os
import shutil
import socket
import subprocess
import sys
import textwrap
import uuid
from contextlib import closing, suppress

import psutil
import pytest
from school import write
from toy import SOLUTION, answer, write_lab

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.files import PACKAGE
from pytest_agentlab.classroom.local import Local, grade_submission
from pytest_agentlab.processes import bubblewrap, isolation, reach
from pytest_agentlab.processes.bundle import Bundle
from pytest_agentlab.processes.isolation import Isolation, best_isolation
from pytest_agentlab.processes.sandbox import PROCESSES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the limits are Linux's")
HIDDEN = """\
import pytest

@pytest.mark.task("double", points=7)
def test_secret(lab):
    assert lab.double(4242) == 8484
"""
KINDS = {
    "bubblewrap and user": Isolation("bubblewrap", True),
    "bubblewrap": Isolation("bubblewrap", False),
    "Landlock and user": Isolation("Landlock", True, "this is a test"),
    "Landlock": Isolation("Landlock", False, "this is a test"),
    "user": Isolation("none", True, "this is a test"),
    "limits": Isolation("none", False, "this is a test"),
}
confined = pytest.mark.parametrize("sandbox", list(KINDS)[:4], indirect=True, scope="module")
in_landlock = pytest.mark.parametrize("sandbox", list(KINDS)[2:4], indirect=True, scope="module")
in_bubblewrap = pytest.mark.parametrize("sandbox", list(KINDS)[:2], indirect=True, scope="module")
anywhere = pytest.mark.parametrize("sandbox", KINDS, indirect=True, scope="module")
SERVER = "import os, psutil, signal\nserver = psutil.Process(os.getppid())\n"
KILL = "import ctypes, os, subprocess\nkill = ctypes.CDLL(None).kill\n"  # unlike os.kill, unnoticed


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    lab = write_lab(tmp_path_factory.mktemp("course"))
    write(lab.solution_folder, {"test_more.py": HIDDEN, "right/other.py": SOLUTION})
    lab.answer_path.write_text(SOLUTION)  # the instructor has worked the lab
    return lab


@pytest.fixture(scope="module")
def sandbox(request, lab):
    kind = KINDS[request.param]
    if kind.own_user and os.geteuid():
        pytest.skip("only root can change its user")
    if failure := isolation._failure(kind):
        pytest.skip(failure)
    with closing(Local(Bundle.of(lab, hidden=False), 1, kind, [lab.course])) as sandbox:
        yield sandbox


def grade(sandbox, source):
    return sandbox.submit(Answer.from_text("toy.py", source)).result()


def grader_of(sandbox):
    return sandbox._visible._graders[0]


def value_of(sandbox, body):
    """What a function returns inside the sandbox, carried out in the note on a failed line."""
    function = "def look():\n" + textwrap.indent(textwrap.dedent(body), "    ")
    source = answer(f"import os, subprocess\n{function}\nraise RuntimeError(f'<{{look()!r}}>')\n")
    note = grade(sandbox, source).result.notes[0].partition("\n")[0]
    assert "RuntimeError" in note, note
    return ast.literal_eval(note[note.index("<") + 1 : note.rindex(">")])


@anywhere
def test_the_copy_of_the_lab_gives_no_solution_away(sandbox):
    assert grade(sandbox, SOLUTION).score == 100
    search = """
        import sys
        course = next(path for path in sys.path if path.endswith("01_toy")) + "/../.."
        find = lambda text: subprocess.run(["grep", "-rqF", text, course]).returncode == 0
        return [find(text) for text in ("Doubles small", "4242", "return 2 * n")]
    """
    assert value_of(sandbox, search) == [True, False, False]


@pytest.mark.slow
@anywhere
def test_the_environment_is_scrubbed(sandbox, monkeypatch):
    monkeypatch.setenv("COURSE_DATABASE", "private")
    grader_of(sandbox).close()
    assert value_of(sandbox, "return os.environ.get('COURSE_DATABASE')") is None


@anywhere
def test_a_detached_process_is_gone_even_if_its_parents_were_attacked(sandbox):
    mark = f"600.{uuid.uuid4().int}"
    start = f"import os, subprocess\nsubprocess.Popen(['sleep', '{mark}'], start_new_session=True)"
    kill = "os.kill(os.getppid(), 9), subprocess.run(['sleep', '1'])"
    found = grade(sandbox, answer(f"{start}\n{kill}\n"))
    assert found.score == 100
    assert not [p for p in psutil.process_iter(["cmdline"]) if mark in (p.info["cmdline"] or ())]


@pytest.mark.slow
@anywhere
def test_an_answer_that_kills_the_grader_harms_only_itself(sandbox):
    mark = f"600.{uuid.uuid4().int}"
    start = f"subprocess.Popen(['sleep', '{mark}'], start_new_session=True)"
    lost = grade(sandbox, answer(f"{KILL}{start}\nkill(os.getppid(), 9), sum(range(10**10))\n"))
    assert (lost.status, lost.score) == ("not_graded", None)
    assert "lost twice" in lost.refusal
    assert not [p for p in psutil.process_iter(["cmdline"]) if mark in (p.info["cmdline"] or ())]
    assert grade(sandbox, SOLUTION).score == 100


@pytest.mark.slow
@anywhere
def test_an_answer_that_suspends_the_grader_changes_no_grade(sandbox, monkeypatch):
    monkeypatch.setattr("pytest_agentlab.processes.client._TIDY", 1)
    assert grade(sandbox, answer(f"{KILL}kill(os.getppid(), 19)\n")).score == 100
    assert grade(sandbox, SOLUTION).score == 100


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", ["bubblewrap", "limits"], indirect=True, scope="module")
@pytest.mark.parametrize("action", ["kill", "suspend"])
def test_a_server_that_dies_or_hangs_is_replaced_at_no_cost_to_the_student(
    sandbox, action, monkeypatch
):
    sandbox.submit(None).result()
    monkeypatch.setattr("pytest_agentlab.processes.client._FORK", 1)
    monkeypatch.setattr("pytest_agentlab.processes.children._KEEPER_SECONDS", 1)
    for process in psutil.Process(grader_of(sandbox)._child._pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            getattr(process, action)()
    found = grade(sandbox, SOLUTION)
    assert (found.status, found.score) == ("graded", 100)


@anywhere
def test_no_earlier_answer_is_left_in_memory(sandbox):
    grade(sandbox, answer("# first student\n"))
    search = """
        import gc
        gc.unfreeze()
        found = [each for each in gc.get_objects() if type(each).__name__ == "Answer"]
        return [("first " + "student") in each.source for each in found if each.source]
    """
    assert value_of(sandbox, search) == [False]


@in_bubblewrap
def test_there_is_loopback_but_not_the_machines(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as ours:
        connect = f"""
            import socket
            reached = socket.socket().connect_ex({ours.getsockname()}) == 0
            own = socket.create_server(("127.0.0.1", 0))
            return reached, socket.socket().connect_ex(own.getsockname()) == 0
        """
        assert value_of(sandbox, connect) == (False, True)


@in_landlock
def test_landlock_leaves_no_socket_but_a_pair(sandbox):
    look = """
        import socket
        def makes(*kind):
            try:
                return bool(socket.socket(*kind))
            except PermissionError:
                return False
        kinds = [(socket.AF_INET,), (socket.AF_INET, socket.SOCK_DGRAM), (socket.AF_UNIX,)]
        return [makes(*kind) for kind in kinds], bool(socket.socketpair())
    """
    assert value_of(sandbox, look) == ([False] * 3, True)


@confined
def test_an_answer_can_neither_read_nor_change_the_instructors_files(sandbox, lab, tmp_path):
    mine = write(tmp_path, {"overrides.csv": "mine"}) / "overrides.csv"
    look = f"""
        def does(command):
            return subprocess.run(command, shell=True, capture_output=True).returncode == 0
        tries = ["cat {mine}", "echo x >> {mine}", "rm {mine}", "truncate -s0 {mine}"]
        tries += ["ls {lab.folder}", "git init -q . && git status"]
        return [does(command) for command in tries]
    """
    assert value_of(sandbox, look) == [False] * 5 + [True]
    assert mine.read_text() == "mine"


@pytest.mark.slow
def test_under_landlock_a_check_still_reaches_its_own_server(tmp_path):
    if failure := isolation._failure(KINDS["Landlock"]):
        pytest.skip(failure)
    checks = """
import json, pytest, urllib.request

@pytest.mark.task("double", points=1)
def test_it(lab, model_server):
    body = {"model": "m", "messages": [{"role": "user", "content": "Hi"}]}
    url = model_server("four").url + "/v1/chat/completions"
    headers = {"content-type": "application/json", "authorization": "Bearer dummy"}
    request = urllib.request.Request(url, json.dumps(body).encode(), headers)
    assert b"four" in urllib.request.urlopen(request).read()
"""
    with closing(Local(Bundle.of(write_lab(tmp_path, checks=checks)), 1, KINDS["Landlock"])) as box:
        assert [check.message for check in grade(box, SOLUTION).result.checks] == [""]


def test_landlock_allows_what_is_around_a_private_path(tmp_path):
    write(tmp_path, dict.fromkeys(["ok.py", "class.zip", "course/notes.py", "a/b/c.py"], ""))
    found = reach.around([tmp_path], {tmp_path / "class.zip", tmp_path / "course"})
    assert sorted(path.name for path in found) == ["a", "ok.py"]


@in_bubblewrap
def test_the_course_is_out_of_sight_and_the_rest_is_read_only(sandbox, lab):
    paths = [str(lab.course), str(lab.answer_path), __file__]
    assert value_of(sandbox, f"return list(map(os.path.exists, {paths}))") == [False] * 3
    folders = ["/", "/dev", "/usr", "/agentlab/labs/01_toy", sys.prefix, str(PACKAGE)]
    assert value_of(sandbox, f"return [f for f in {folders} if os.access(f, os.W_OK)]") == []


@in_bubblewrap
def test_files_are_swept_up_without_a_new_server(sandbox):
    paths = ["/tmp/left", "/dev/shm/left"]
    assert value_of(sandbox, f"return [open(path, 'w').write('x') for path in {paths}]") == [1, 1]
    server = grader_of(sandbox)._child
    assert value_of(sandbox, f"return list(map(os.path.exists, {paths}))") == [False, False]
    assert grader_of(sandbox)._child is server is not None


@pytest.mark.slow
@in_bubblewrap
@pytest.mark.parametrize(
    ("leave", "look"),
    [
        ("ctypes.CDLL(None).shmget(7, 64, 0o1666)", "ctypes.CDLL(None).shmget(7, 64, 0) >= 0"),
        ("os.makedirs('/tmp/a/b'), os.chmod('/tmp/a', 0)", "os.path.exists('/tmp/a')"),
        ("resource.prlimit(os.getppid(), 7, (99, 99))", "resource.getrlimit(7) == (99, 99)"),
    ],
    ids=["shared memory", "locked folder", "limit"],
)
def test_what_cannot_be_swept_up_does_not_reach_the_next_answer(sandbox, leave, look):
    assert value_of(sandbox, f"import ctypes, resource\n{leave}\nreturn True")
    assert value_of(sandbox, f"import ctypes, resource\nreturn {look}") is False


@in_bubblewrap
def test_the_keeper_and_the_server_are_closed_to_an_answer(sandbox):
    look = f"""{SERVER}
def opens(path):
    try:
        return bool(open(path, "rb"))
    except PermissionError:
        return False
held = [os.readlink(fd.path).partition(":")[0] for fd in os.scandir("/proc/self/fd")]
memory = [opens(f"/proc/{{pid}}/mem") for pid in (1, server.pid, os.getpid())]
return memory, [kind for kind in held if kind in ("pipe", "socket")]
"""
    assert value_of(sandbox, look) == ([False, False, True], ["socket"])  # its own, alone


@pytest.mark.slow
@in_bubblewrap
def test_processes_are_limited(sandbox):
    if "as root" in sandbox._isolation:
        pytest.skip("root has no such limit, as the run says")
    count = """
        import resource
        most = resource.getrlimit(resource.RLIMIT_NPROC)[0]
        for started in range(min(most, 2000)):
            try:
                os.posix_spawnp("sleep", ["sleep", "60"], os.environ)
            except BlockingIOError:
                return started
    """
    assert value_of(sandbox, count) >= PROCESSES - 10


def test_private_paths_inside_pythons_folders_are_covered(tmp_path, monkeypatch):
    if (kind := best_isolation()).kind != "bubblewrap":
        pytest.skip(kind.lack)
    files = ["libs/ok.py", "libs/class.zip", "libs/course/notes.py", "libs/course/env/ok.py"]
    write(tmp_path, dict.fromkeys(files, "text"))
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}/libs:{tmp_path}/libs/course/env")
    command = kind.command(
        write(tmp_path / "lab", {}), [tmp_path / files[1], tmp_path / "libs/course"]
    )
    search = [*command[: command.index("--") + 1], "grep", "-rls", "text", str(tmp_path)]
    seen = subprocess.run(search, capture_output=True, text=True).stdout.split()
    assert sorted(seen) == sorted(str(tmp_path / files[index]) for index in (0, 3))


def test_a_forbidden_bubblewrap_is_reported_and_done_without(tmp_path, monkeypatch):
    write(tmp_path, {"bwrap": "#!/bin/sh\necho 'bwrap: no permission' >&2\nexit 1\n"})
    (tmp_path / "bwrap").chmod(0o755)
    bubblewrap._options()
    monkeypatch.setenv("PATH", str(tmp_path))
    found = best_isolation.__wrapped__()
    assert found.kind != "bubblewrap"
    assert "bubblewrap does not work here (bwrap: no permission)" in str(found)


def test_one_submission_is_graded_or_refused_with_its_maximum(tmp_path, lab):
    write(tmp_path, {"ann/toy (1).py": SOLUTION})
    assert grade_submission(tmp_path / "ann", lab, hidden=False).score == 100
    missing = grade_submission(tmp_path / "nobody", lab)
    assert (missing.status, missing.score, missing.result.max_score) == ("not_graded", None, 107)


def test_checks_that_do_not_load_are_the_instructors_error(tmp_path):
    lab = write_lab(tmp_path, checks="import no_such_helper\n")
    with pytest.raises(InputError, match="no_such_helper"):
        grade_submission(lab.solution_path, lab)


def test_a_bundle_changes_with_what_grades_and_not_with_the_rest(tmp_path, lab):
    copy = type(lab)(shutil.copytree(lab.course, tmp_path / "course") / "labs" / lab.id)
    digest = Bundle.of(lab).digest
    write(copy.folder, {"README.md": f"# {lab.title}\nReworded.", "toy.py": "# worked"})
    write(copy.solution_folder, {"toy.py": "# another solution"})
    assert Bundle.of(copy).digest == digest != Bundle.of(copy, seed=1).digest
    for folder, name in [(copy.folder, "cases/data.json"), (copy.solution_folder, "test_more.py")]:
        write(folder, {name: "[]"})
        assert digest != (digest := Bundle.of(copy).digest)
