"""The `lit` package that config files import, whether or not the real one is installed."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from litcheck.lit.compat import formats, llvm, subst, util
from litcheck.lit.config import SubstituteCaptures

LIT_VERSION = (22, 1, 8)


class LitPackage:
    """One run's modules: `lit.llvm` holds state, which must not pass from one run to the next."""

    def __init__(self) -> None:
        self._modules = {"lit.formats": formats, "lit.util": util, "lit.llvm.subst": subst, "lit.llvm.config": llvm}
        self._modules |= {f"lit.formats.{name}": formats for name in ("base", "shtest", "googletest")}
        self._add("lit.Test")
        self._add("lit.TestingConfig", SubstituteCaptures=SubstituteCaptures)
        self._add("lit.TestRunner")
        self._add("lit.llvm", llvm_config=None, initialize=self._initialize, subst=subst, config=llvm)
        members = {name[4:]: module for name, module in self._modules.items() if name.count(".") == 1}
        self._add("lit", __versioninfo__=LIT_VERSION, __version__=".".join(map(str, LIT_VERSION)), **members)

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

    def _add(self, name: str, **members: object) -> None:
        self._modules[name] = ModuleType(name)
        vars(self._modules[name]).update(members, __path__=[])

    def _initialize(self, lit_config: Any, config: Any) -> None:
        vars(self._modules["lit.llvm"])["llvm_config"] = llvm.LLVMConfig(lit_config, config)
