"""The examples of docs/test-your-agent.md run, and fail where the page says that they do."""

import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

PAGE = (Path(__file__).parents[2] / "docs/test-your-agent.md").read_text(encoding="utf-8")
FILES = dict(re.findall(r"`(\w+\.py)`:\n\n```python\n(.*?)```", PAGE, re.S))
KEY = ', idempotency_key=f"refund-{order}"'


@pytest.mark.slow
def test_the_page_from_top_to_bottom(tmp_path):
    assert len(FILES) == PAGE.count("```python") and KEY in FILES["test_patient.py"]
    for name, text in {
        **FILES,
        "test_no_key.py": FILES["test_patient.py"].replace(KEY, ""),
    }.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    subprocess.run([sys.executable, "-m", "pytest", "--junitxml=out.xml"], cwd=tmp_path)
    failures = {
        case.get("classname"): "".join(each.text for each in case)
        for case in ElementTree.parse(tmp_path / "out.xml").iter("testcase")
    }
    report = failures.pop("test_gauntlet").partition("GauntletFailure: ")[2]
    report = report.partition("All traceback entries")[0]
    assert " ".join(f"```text {report} ```".split()) in " ".join(PAGE.split())
    assert "An effect happened twice" in failures.pop("test_no_key")
    assert failures == {"test_patient": "", "test_retry": "", "test_waits": ""}
