"""Loads the compiler's modules from one file. Finding and opening three hundred takes half as long as a run of llc."""

import marshal
import os
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType

from wavecc.disk_cache import cached, sources

_NOT_FOR_COMPILING = ("check", "emulator", "rule_proofs")


class _Bundle:
    """A finder and loader. `modules` has the path and marshalled code of each."""

    def __init__(self, modules: dict[str, tuple[str, bytes]]) -> None:
        self._modules = modules

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self._modules:
            return None
        spec = ModuleSpec(name, self, origin=(file := self._modules[name][0]))  # type: ignore[arg-type]
        if file.endswith("__init__.py"):
            spec.submodule_search_locations = [os.path.dirname(file)]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        module.__file__, code = self._modules[module.__name__]
        exec(marshal.loads(code), vars(module))


def install(package: str = os.path.dirname(os.path.dirname(__file__))) -> None:
    """For the rest of this process. Where no cache can be written, Python imports as it always does."""
    folders = [each.path for each in os.scandir(package) if each.is_dir() and each.name not in _NOT_FOR_COMPILING]
    files = [entry for folder in folders for entry in sources(folder) if entry.name.endswith(".py")]

    def compiled(path: str) -> tuple[str, tuple[str, bytes]]:
        relative = os.path.relpath(path, os.path.dirname(package)).removesuffix(".py")
        name = relative.replace(os.sep, ".").removesuffix(".__init__")
        return name, (path, marshal.dumps(SourceFileLoader(name, path).get_code(name)))

    if modules := cached(os.path.join(package, "bundle"), files, lambda: dict(compiled(each.path) for each in files)):
        sys.meta_path.insert(0, _Bundle(modules))
