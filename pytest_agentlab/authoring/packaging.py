"""Hatchling's build hook: the labs go into a wheel or an sdist through the gate, untouched."""

import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class LabsHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._stubs = tempfile.TemporaryDirectory()
        root = Path(self.root)
        if version == "editable":
            return
        sys.path.insert(0, self.root)  # the package is not installed yet
        from pytest_agentlab.authoring.gate import Gate
        from pytest_agentlab.basics.course import find_labs
        from pytest_agentlab.basics.errors import InputError

        labs = [lab for lab in find_labs(root) if lab.manifest]
        gate, files = Gate(labs), {}
        for path in (path for path in gate.paths if path.parent != root):
            try:
                gate.read(path)
                files[path] = path
            except InputError:
                if (root / "solutions").is_dir():  # a learner's own drafts are just left out
                    raise
        for file in self.build_config.builder.recurse_included_files():
            gate.read(Path(file.path))
        for lab in labs:
            files[lab.answer_path] = stub = Path(self._stubs.name, lab.id)
            stub.write_bytes(lab.stub.encode())
        folder = "pytest_agentlab/course/" if self.target_name == "wheel" else ""
        for path, source in files.items():
            build_data["force_include"][str(source)] = folder + path.relative_to(root).as_posix()

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._stubs.cleanup()
