"""Gives an editable install the bytecode that pip gives any other.

Where Python may not write bytecode, as in most container images, every process would compile the sources again.
"""

import compileall
import os
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BytecodeHook(BuildHookInterface):  # type: ignore[type-arg]  # its parameters differ between releases
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            for package in self.build_config.packages:
                compileall.compile_dir(os.path.join(self.root, package), quiet=2)
