"""The first lab in JupyterLab itself, typed into from a headless Chromium on loopback."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from notebook_kit import LABS, copy_lab

from pytest_agentlab.answers.finding import own_answer

pytestmark = pytest.mark.slow

SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "apputils-extension/themes": {"adaptive-theme": True},
    "docmanager-extension/plugin": {"autosave": False},
    "extensionmanager-extension/plugin": {"enabled": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
}
WRONG = """\
if error_info.error_type in (ErrorType.AUTH, ErrorType.PERMANENT):
        return False
    return error_info.retryable and self.consecutive_failures < self.config.max_retries"""


@contextmanager
def jupyter_lab(course, home):
    """`jupyter lab` in the course, with nothing to fetch. Gives its address and token."""
    for name, values in SETTINGS.items():
        path = home / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    folders = ["IPYTHONDIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"]
    token = secrets.token_hex()
    env = os.environ | dict.fromkeys(folders, str(home)) | {"JUPYTER_TOKEN": token}
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
        *("--ip=127.0.0.1", "--port=0", f"--LabApp.user_settings_dir={home / 'settings'}"),
        *("--LabApp.extension_manager=readonly", "--LabApp.news_url=None"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    with (home / "log").open("w") as log:
        server = subprocess.Popen(command, cwd=course, env=env, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 120
        while "is running at" not in (home / "log").read_text():
            assert server.poll() is None and time.monotonic() < deadline, (home / "log").read_text()
            time.sleep(0.1)
        yield json.loads((home / f"jpserver-{server.pid}.json").read_text())["url"], token
    finally:
        server.terminate()
        server.wait(60)


@contextmanager
def notebook_page(lab, home):
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "this test needs Chromium on PATH"
    with jupyter_lab(lab.course, home) as (url, token), sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(
            executable_path=chromium, args=[only_loopback, "--no-proxy-server"]
        )
        page = browser.new_page(viewport={"width": 1200, "height": 900})
        page.set_default_timeout(120_000)
        page.goto(f"{url}lab/tree/notebooks/{lab.notebook_path.name}?token={token}")
        page.get_by_text("| Idle").wait_for()
        yield page
        browser.close()


def code_cell(page, text):
    editor = page.locator(".cm-content", has_text=text)
    return page.locator(".jp-CodeCell").filter(has=editor).last


def run(page, text):
    cell = code_cell(page, text)
    cell.locator(".jp-InputPrompt").click()
    page.keyboard.press("Control+Enter")
    return cell


def retype(page, cell_text, line_text, new):
    """Replace one line's code, as a learner would."""
    code_cell(page, cell_text).locator(".cm-line", has_text=line_text).click()
    for key in ("End", "Shift+Home"):
        page.keyboard.press(key)
    page.keyboard.insert_text(new)
    page.keyboard.press("Control+Enter")


def test_a_learner_types_an_answer_and_sees_the_score(tmp_path):
    from playwright.sync_api import expect

    lab, cell = copy_lab(LABS[0], tmp_path / "course"), "RetrySession.should_retry = should_retry"
    with notebook_page(lab, tmp_path / "home") as page:
        run(page, "lab = open_lab")
        run(page, "# Given code")
        card = run(page, 'lab.check("should_retry")').locator(".agentlab-card")
        expect(card).to_contain_text("should_retry is still to do", timeout=120_000)

        retype(page, cell, "raise NotImplementedError", WRONG)
        run(page, 'lab.check("should_retry")')
        expect(card).to_contain_text("Your code: cell [4], line", timeout=120_000)
        hint = card.locator("details details").first
        expect(hint.locator("div")).to_be_hidden()
        hint.locator("summary").click()
        expect(hint.locator("div")).to_be_visible()

        right = WRONG.split("\n")[-1].strip().replace("<", "<=")
        retype(page, cell, "< self.config.max_retries", right)
        run(page, 'lab.check("should_retry")')
        expect(card).to_contain_text("20/20", timeout=120_000)
        expect(card).not_to_contain_text("Note:")
        expect(card).to_contain_text("The saved 01_retry.ipynb gets 0/20 for should_retry")

        with page.expect_response(
            lambda response: response.request.method == "PUT" and "api/contents" in response.url
        ):
            page.keyboard.press("Control+s")
        run(page, 'lab.check("should_retry")')
        expect(card).to_contain_text("Every check of this task passes.", timeout=120_000)

        page.get_by_role("link", name="errors.jsonl").click()
        row = page.get_by_role("treeitem", name="40", exact=True)  # in the viewer for JSON lines
        expect(row).to_be_attached(timeout=120_000)
    saved = own_answer(lab)
    assert saved.name == lab.notebook_path.name and right in saved.source
