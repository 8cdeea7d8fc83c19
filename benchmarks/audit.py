"""How long lab 1's audit takes on two cores. Run: python benchmarks/audit.py"""

import sys

from measure import ROOT, Targets, run, trivial

LAB = "01_retry"


def main() -> int:
    targets = Targets()
    for kind, least in (("right", 3), ("wrong", 25)):
        count = len(list((ROOT / "solutions" / LAB / kind).glob("*.py")))
        targets.at_least(f"{kind} answers to lab 1", count, least, unit="")
    # `run` stops the benchmark unless the audit exits 0, which it does only with no gap.
    audit = run([sys.executable, "-m", "pytest_agentlab", "audit", LAB, "--jobs=2"])
    targets.at_most("audit of lab 1 with two jobs, wall time", audit.wall, 120, unit="s")
    print(f"CPU: {audit.cpu:.0f} s, or {audit.cpu / trivial().cpu:.0f} times one trivial test's")
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
