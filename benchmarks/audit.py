"""How long the audit of all labs takes on two cores. Run: python benchmarks/audit.py"""

import sys

from measure import Targets, run, trivial


def main() -> int:
    targets = Targets()
    # `run` stops the benchmark unless the audit exits 0, which it does only with no gap.
    audit = run([sys.executable, "-m", "pytest_agentlab", "audit", "--jobs=2"])
    targets.at_most("audit of all labs with two jobs, wall time", audit.wall, 600, unit="s")
    print(f"CPU: {audit.cpu:.0f} s, or {audit.cpu / trivial().cpu:.0f} times one trivial test's")
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
