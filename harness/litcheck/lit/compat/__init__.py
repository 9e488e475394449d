"""The `lit` package that config files import, whether or not the real one is installed."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from litcheck.lit.compat import formats, util
from litcheck.lit.compat.llvm import config as llvm
from litcheck.lit.compat.llvm import subst
from litcheck.lit.config.values import Config, SubstituteCaptures

LIT_VERSION = (22, 1, 8)


class LitPackage:
    """One run's modules: `lit.llvm` holds state, which must not pass from one run to the next."""

    def __init__(self, lit_config_class: type) -> None:
        self._modules: dict[str, ModuleType] = {}
        format_classes = {name: value for name, value in vars(formats).items() if isinstance(value, type)}
        self._add("lit", {"__versioninfo__": LIT_VERSION, "__version__": ".".join(map(str, LIT_VERSION))})
        for name in ("formats", "formats.base", "formats.shtest", "formats.googletest"):
            self._add(f"lit.{name}", format_classes)
        self._add("lit.util", vars(util))
        self._add("lit.llvm", {"llvm_config": None, "initialize": self._initialize})
        self._add("lit.llvm.subst", vars(subst))
        self._add("lit.llvm.config", vars(llvm))
        self._add("lit.LitConfig", {"LitConfig": lit_config_class})
        self._add("lit.TestingConfig", {"TestingConfig": Config, "SubstituteCaptures": SubstituteCaptures})
        self._add("lit.Test", {})
        self._add("lit.TestRunner", {})

    @contextmanager
    def importable(self) -> Iterator[None]:
        hidden = {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] == "lit"}
        sys.modules.update(self._modules)
        try:
            yield
        finally:
            for name in self._modules:
                sys.modules.pop(name, None)
            sys.modules.update(hidden)

    def _add(self, name: str, members: Mapping[str, object]) -> None:
        module = self._modules[name] = ModuleType(name)
        vars(module).update(members, __name__=name, __spec__=None, __path__=[])
        if "." in name:
            package, _, attribute = name.rpartition(".")
            setattr(self._modules[package], attribute, module)

    def _initialize(self, lit_config: Any, config: Any) -> None:
        vars(self._modules["lit.llvm"])["llvm_config"] = llvm.LLVMConfig(lit_config, config)
