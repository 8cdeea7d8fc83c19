"""The exported site in Chromium: a first visit's size, and a repeated check beside the native one.

Needs npm, Chromium and the `dev` extra.
"""

import gzip
import statistics
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

from measure import ROOT, Targets

from pytest_agentlab.answers.finding import read_answer
from pytest_agentlab.basics.course import find_lab
from pytest_agentlab.processes.client import open_grader

sys.path.append(str(ROOT / "tests"))
from site_kit import LabPage, chromium, export, served  # noqa: E402

LAB = find_lab(ROOT, "01_retry")
RUNS = 11
# Timed in the page, from the press until the card is there.
CHECK = """() => new Promise((resolve) => {
  const button = document.querySelector("#check"), start = performance.now();
  button.click();
  new MutationObserver(() => resolve((performance.now() - start) / 1000))
    .observe(button, { attributeFilter: ["aria-busy"] });
})"""


def megabytes(site: Path, addresses: list[str]) -> tuple[float, float]:
    """As the files are, and from a server that compresses."""
    paths = [site / urlsplit(each).path[1:] for each in addresses if each.startswith("http")]
    files = [(path / "index.html" if path.is_dir() else path).read_bytes() for path in paths]
    return sum(map(len, files)) / 1e6, sum(len(gzip.compress(data)) for data in files) / 1e6


def main() -> int:
    answer, addresses, ratios, targets = read_answer(LAB.solution_path, LAB), [], [], Targets()
    with tempfile.TemporaryDirectory() as folder, open_grader(LAB) as grader:
        site = export(ROOT, Path(folder))
        with served(site) as address, chromium() as browser:
            browser.on("request", lambda request: addresses.append(request.url))
            start = time.perf_counter()
            lab = LabPage(browser, address, LAB.id)
            lab.write(answer.source)
            typed = time.perf_counter() - start
            lab.ready()
            ready = time.perf_counter() - start
            for _ in range(RUNS + 1):
                start = time.perf_counter()
                native = grader.grade(answer).score, time.perf_counter() - start
                ratios.append(lab.page.evaluate(CHECK) / native[1])
                if lab.score != f"{native[0]}/100":
                    sys.exit(f"the page gave {lab.score}, and the native grader {native[0]}")
        plain, compressed = megabytes(site, addresses)
    print(f"The editor had text after {typed:.1f} s, and Python was ready after {ready:.1f} s")
    targets.at_most("A first visit, from a server that compresses", compressed, 10, "MB")
    print(f"From one that does not: {plain:.2f} MB")
    targets.at_most("A repeated check of lab 1, over the native", statistics.median(ratios[1:]), 4)
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
