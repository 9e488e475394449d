"""The `lit` package that projects import, whether or not the real one is installed."""

import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from litcheck.lit.compat import formats, keywords, outcomes, tests, util
from litcheck.lit.compat.llvm import config as llvm
from litcheck.lit.compat.llvm import subst
from litcheck.lit.config.values import Config, SubstituteCaptures
from litcheck.lit.results import LIT_VERSION, STANDARD_CODES


class _Module(ModuleType):
    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"litcheck does not provide {self.__name__}.{name}")


class LitPackage:
    """One run's modules: `lit.llvm` holds state, which must not pass from one run to the next."""

    def __init__(self, lit_config_class: type, test_runner: ModuleType) -> None:
        self._modules: dict[str, ModuleType] = {}
        self._hidden: dict[str, ModuleType] = {}  # the real lit, if this process has imported it
        self._lock = threading.Lock()
        self._users = self._count_before = 0
        self._add("lit", {"__versioninfo__": LIT_VERSION, "__version__": ".".join(map(str, LIT_VERSION))})
        for name in ("formats", "formats.base", "formats.shtest", "formats.googletest"):
            self._add(f"lit.{name}", {name: getattr(formats, name) for name in formats.__all__})
        self._add("lit.util", _public(util))
        self._add("lit.llvm", {"llvm_config": None, "initialize": self._initialize})
        self._add("lit.llvm.subst", _public(subst))
        self._add("lit.llvm.config", _public(llvm))
        self._add("lit.LitConfig", {"LitConfig": lit_config_class})
        self._add("lit.TestingConfig", {"TestingConfig": Config, "SubstituteCaptures": SubstituteCaptures})
        self._add("lit.BooleanExpression", {"BooleanExpression": keywords.BooleanExpression})
        codes = {code.name: code for code in STANDARD_CODES}
        self._add("lit.Test", _public(outcomes) | codes | {"Test": tests.Test, "TestSuite": tests.TestSuite})
        self._register(test_runner)

    @contextmanager
    def importable(self) -> Iterator[None]:
        """Blocks nest, and on Windows, where workers are threads, they overlap."""
        with self._lock:
            if not self._users:
                names = [name for name in list(sys.modules) if name == "lit" or name[:4] == "lit."]
                self._hidden = {name: sys.modules.pop(name) for name in names}
                sys.modules.update(self._modules)
                self._count_before = len(sys.modules)
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._adopt(list(sys.modules)[self._count_before :])
                    for name in self._modules:
                        sys.modules.pop(name, None)
                    sys.modules.update(self._hidden)

    def _adopt(self, new_names: list[str]) -> None:
        """A project's module that holds on to this run's `lit` belongs to this run too."""
        for name in new_names:
            members = getattr(sys.modules[name], "__dict__", {}).values()
            if any(type(member) in (_Module, llvm.LLVMConfig) for member in members):
                self._modules[name] = sys.modules[name]

    def _add(self, name: str, members: Mapping[str, object]) -> None:
        module = _Module(name)
        vars(module).update(members)
        self._register(module)

    def _register(self, module: ModuleType) -> None:
        name = module.__name__
        self._modules[name] = module
        vars(module).update(__spec__=ModuleSpec(name, None, is_package=True), __path__=[])
        if "." in name:
            package, _, attribute = name.rpartition(".")
            setattr(self._modules[package], attribute, module)

    def _initialize(self, lit_config: Any, config: Any) -> None:
        vars(self._modules["lit.llvm"])["llvm_config"] = llvm.LLVMConfig(lit_config, config)


def _public(module: ModuleType) -> dict[str, object]:
    return {name: value for name, value in vars(module).items() if name[0] != "_"}
