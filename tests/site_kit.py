"""Exporting a site, serving it on loopback, and using a lab's page as a learner does."""

import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

COURSE = Path(__file__).parents[1]
# Keeps Python's last verdict, which has the status of each check, and can change what is checked.
_LISTEN = """
window.Worker = class extends Worker {
  postMessage({ name, given }) {
    this.addEventListener("message", Worker.keep);
    super.postMessage({ name, given: name === "check" ? { ...given, ...window.instead } : given });
  }
  static keep({ data }) {
    if (data.reply?.tasks) window.lastReply = data.reply;
  }
};
"""


def export(course, out, *options):
    if not shutil.which("npm"):
        pytest.skip("npm is not installed")
    command = [sys.executable, "-m", "pytest_agentlab", "export", "site", "--out", out, *options]
    done = subprocess.run(command, cwd=course, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return out


@contextmanager
def served(folder):
    """The address of `python -m http.server`."""
    command = [sys.executable, "-u", "-m", "http.server", "0", "-b", "127.0.0.1", "-d", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield f"http://127.0.0.1:{int(server.stdout.readline().split()[5])}/"
        finally:
            server.kill()


@contextmanager
def chromium():
    """A small laptop's window, from which no name resolves and only loopback can be reached."""
    api = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or pytest.skip("chromium is not installed")
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=[only_loopback])
        context = browser.new_context(viewport={"width": 1280, "height": 720})
        context.set_default_timeout(300_000)
        context.add_init_script(_LISTEN)
        api.expect.set_options(timeout=300_000)
        yield context


class LabPage:
    def __init__(self, context, address, lab):
        self.page, self.lab = context.new_page(), lab
        self.page.on("dialog", lambda dialog: dialog.accept())
        self.page.goto(f"{address}labs/{lab}/")

    def ready(self):
        self.page.wait_for_selector("#loading", state="hidden")
        return self

    def write(self, text):
        self.page.locator(".cm-content:visible").focus()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(text)

    def press(self, button):
        self.page.click(button)
        self.page.wait_for_selector(f"{button}[aria-busy=false]")

    def check(self, text=None, **instead):
        """The status of each check, by its task. `files` and `tasks` go straight to Python."""
        if text is not None:
            self.write(text)
        self.page.evaluate(
            "instead => Object.assign(window, { lastReply: null, instead })", instead
        )
        self.press("#check")
        tasks = (self.page.evaluate("lastReply") or {}).get("tasks")
        assert tasks, self.page.inner_text("#notice")
        return {name: task["checks"] for name, task in tasks.items()}

    def download(self):
        with self.page.expect_download() as download:
            self.page.click("#download")
        return download.value.suggested_filename, Path(download.value.path()).read_bytes()

    @property
    def text(self):
        return self.download()[1].decode()

    @property
    def panel(self):
        return self.page.inner_text("#panel")

    @property
    def score(self):
        return self.page.inner_text("#score")
