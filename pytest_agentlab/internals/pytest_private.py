"""Every private name of pytest that this package uses. Look here when a new pytest breaks it."""

from pathlib import Path

import pytest
from _pytest.tmpdir import tmppath_result_key


def keep_bytecode(plugins: pytest.PytestPluginManager, package: str) -> None:
    """Stop pytest from compiling a plugin's whole package again to rewrite its asserts."""
    hook = plugins.rewrite_hook
    marked: set[str] = getattr(hook, "_must_rewrite", set())
    marked -= {name for name in marked if name.partition(".")[0] == package}
    getattr(hook, "_marked_for_rewrite_cache", {}).clear()


def hide_percentage(terminal: pytest.TerminalReporter) -> None:
    terminal._show_progress_info = False


def keep_open(config: pytest.Config) -> None:
    """Leave the plugins configured when `pytest.main` returns, so that tests can still be run."""
    config._ensure_unconfigure = lambda: None  # type: ignore[method-assign]


def make_runnable(item: pytest.Function) -> None:
    """Do what pytest's own loop does round a test, so that `item` can run, and run again."""
    item._initrequest()
    item.stash[tmppath_result_key] = {}


def move_tmp_path(patch: pytest.MonkeyPatch, config: pytest.Config, folder: Path) -> None:
    """Have the `tmp_path` fixture make its folders inside `folder`."""
    if factory := getattr(config, "_tmp_path_factory", None):
        patch.setattr(factory, "_basetemp", folder)


def own_fixtures(item: pytest.Function) -> dict[str, str]:
    """The fixtures that the test names as its arguments, each with its scope."""
    info = item._fixtureinfo
    known = info.name2fixturedefs
    return {name: known[name][-1].scope for name in info.argnames if name in known}
