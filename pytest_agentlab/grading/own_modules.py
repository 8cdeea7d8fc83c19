"""Importing an answer's own modules.

They live in a package of their own, and the answer's imports are rewritten to point there. So no
other code can import one by mistake, whatever it is called.
"""

import ast
import sys
from collections.abc import Collection, Sequence
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, ModuleType

PACKAGE = "agentlab_answer_modules"


def redirect_imports(tree: ast.Module, own: Collection[str]) -> None:
    """Make the imports of these top-level names take them from our package."""

    def is_own(name: str) -> bool:
        return name.partition(".")[0] in own

    for node in ast.walk(tree):
        match node:
            case ast.ImportFrom(str(name), _, 0) if is_own(name):
                node.module = f"{PACKAGE}.{name}"
            case ast.Import(aliases):
                node.names = [
                    new for old in aliases for new in (_moved(old) if is_own(old.name) else [old])
                ]
            case ast.Call(
                ast.Name("import_module") | ast.Attribute(_, "import_module"),
                [ast.Constant(str(name)) as argument],
            ) if is_own(name):
                argument.value = f"{PACKAGE}.{name}"


def _moved(alias: ast.alias) -> list[ast.alias]:
    """`import a.b` loads `a.b`, but gives the name `a`."""
    top = alias.name.partition(".")[0]
    names = [alias.name] if alias.asname or top == alias.name else [alias.name, top]
    return [
        ast.copy_location(ast.alias(f"{PACKAGE}.{name}", alias.asname or top), alias)
        for name in names
    ]


class Importer:
    """A finder and loader for Python's import system."""

    def __init__(
        self, compiled: dict[str, CodeType | ImportError], folder: Path, given: dict[str, object]
    ) -> None:
        """`compiled` goes by path, such as `patterns.py`.

        Each module seems to lie in `folder`, and starts with the names in `given`.
        """
        self._compiled, self._folder, self._given = compiled, folder, given

    def install(self) -> None:
        """Take the place of an earlier answer's, when several are loaded in one process."""
        for name in [name for name in sys.modules if name.startswith(PACKAGE)]:
            del sys.modules[name]
        sys.meta_path[:] = [self, *(f for f in sys.meta_path if not isinstance(f, Importer))]

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, *parts = name.split(".")
        if package != PACKAGE:
            return None
        file, inside = "/".join(parts) + ".py", "".join(f"{part}/" for part in parts)
        is_package = f"{inside}__init__.py" in self._compiled or file not in self._compiled
        if is_package and not any(each.startswith(inside) for each in self._compiled):
            return None
        origin = f"{inside}__init__.py" if is_package else file
        return ModuleSpec(name, self, origin=origin, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ and module.__spec__.origin
        code = self._compiled.get(module.__spec__.origin)
        module.__file__ = str(self._folder / module.__spec__.origin)
        if isinstance(code, ImportError):
            raise code.with_traceback(None)
        if code:  # a package may have no `__init__.py`
            vars(module).update(self._given)
            exec(code, vars(module))
