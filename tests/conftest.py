"""Keeps the suite quick: workers are forked only from a process that has a single thread."""

import os

# NumPy would start threads of its own.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
# Without a bytecode cache, each of the many pytest processes would compile this package again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

LEAVE_THREADS = (
    "test_clock",
    "test_cluster",
    "test_jupyter",
    "test_pages",
    "test_script",
    "test_site",
)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.name.startswith(LEAVE_THREADS))
