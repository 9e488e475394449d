"""`lit.llvm.llvm_config`: the helpers that out-of-tree LLVM and MLIR projects build their configs from."""

from __future__ import annotations

import errno
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from litcheck.lit.compat import util
from litcheck.lit.compat.subst import FindTool, ToolSubst
from litcheck.toolchains import STANDARD_TOOLS, load_toolchain

if TYPE_CHECKING:
    from litcheck.lit.compat.lit_config import LitConfig

_SANITIZER_FEATURES = {
    "hwaddress": "hwasan",
    "address": "asan",
    "memory": "msan",
    "undefined": "ubsan",
    "thread": "tsan",
}
_TARGET_FEATURES = {
    "x86_64.*-linux": "x86_64-linux",
    "i.86": "target-x86",
    "x86_64": "target-x86_64",
    "aarch64|arm64": "target-aarch64",
    "arm(?!64)": "target-arm",
    "ppc64le|powerpc64le": "target=powerpc64le-linux",
    "riscv64": "target-riscv64",
    "loongarch64": "target-loongarch64",
}
_CLANG_MODES = {"clang_cpp": "cpp", "clang_cl": "cl", "clang_dxc": "dxc", "clangxx": "g++"}


class LLVMConfig:
    def __init__(self, lit_config: LitConfig, config: Any) -> None:
        self.lit_config = lit_config
        self.config = config
        self.use_lit_shell = util.pythonize_bool(os.environ.get("LIT_USE_INTERNAL_SHELL"))
        config.available_features.update(self._features())

    def _features(self) -> Iterator[str]:
        host, target = (getattr(self.config, name, None) for name in ("host_triple", "target_triple"))
        yield from (f"system-{os.uname().sysname.lower()}", "symlinks", f"host={host}", f"target={target}")
        if host and host == target:
            yield "native"
        yield from (feature for pattern, feature in _TARGET_FEATURES.items() if re.match(pattern, target or ""))
        yield from (library for library in ("zlib", "zstd") if getattr(self.config, f"have_{library}", False))
        for sanitizer in (getattr(self.config, "llvm_use_sanitizer", None) or "").lower().split(";"):
            yield from (feature for name, feature in _SANITIZER_FEATURES.items() if sanitizer.startswith(name))

    def is_provided(self, tool: str) -> bool:
        """Whether litcheck supplies this tool itself, so that its name should stay as it is in RUN lines."""
        toolchain = self.lit_config.options.toolchain or self.config.litcheck_toolchain
        return tool in STANDARD_TOOLS or tool in load_toolchain(toolchain)

    def with_environment(self, variable: str, value: Any, append_path: bool = False) -> None:
        if append_path:
            # Despite the parameter's name, lit puts the new folders first.
            added = [value] if isinstance(value, str | os.PathLike) else value
            present = self.config.environment.get(variable, "").split(os.pathsep)
            value = os.pathsep.join(dict.fromkeys(os.path.normpath(path) for path in [*added, *present] if path))
        self.config.environment[variable] = value

    def with_system_environment(self, variables: str | Iterable[str], append_path: bool = False) -> None:
        for variable in [variables] if isinstance(variables, str) else variables:
            if value := os.environ.get(variable):
                self.with_environment(variable, value, append_path)

    def clear_environment(self, variables: Iterable[str]) -> None:
        for variable in variables:
            self.config.environment.pop(variable, None)

    def get_process_output(self, command: Sequence[str]) -> tuple[str, str]:
        try:
            return util.executeCommand(command, env=self.config.environment)[:2]
        except OSError:
            self.lit_config.fatal(f"Could not run process {command}")

    def check_process_success(self, command: Sequence[str]) -> bool:
        return util.executeCommand(command, env=self.config.environment)[2] == 0

    def feature_config(
        self, features: Iterable[tuple[str, Mapping[str, str] | Callable[[str], Iterable[str]]]]
    ) -> None:
        """Adds features according to what `llvm-config` answers to each flag."""
        for flag, rule in features:
            answer = self.get_process_output([os.path.join(self.config.llvm_tools_dir, "llvm-config"), flag])[0].strip()
            found = (
                rule(answer) if callable(rule) else (rule[pattern] for pattern in rule if re.search(pattern, answer))
            )
            self.config.available_features.update(found)

    def add_tool_substitutions(self, tools: Iterable[str | ToolSubst], search_dirs: Any = None) -> bool:
        folders = search_dirs or self.config.llvm_tools_dir
        path = folders if isinstance(folders, str) else os.pathsep.join(map(str, folders))
        found = []
        for tool in (ToolSubst(tool) if isinstance(tool, str) else tool for tool in tools):
            if substitution := tool.resolve(self, path):
                found.append(substitution)
            elif tool.unresolved == "break":
                return False
        self.config.substitutions.extend(found)
        return True

    def add_err_msg_substitutions(self) -> None:
        names = ("ENOENT", "EISDIR", "EINVAL", "EACCES")
        given = getattr(self.config, "errc_messages", "")
        messages = given.split(";") if given else [os.strerror(getattr(errno, name)) for name in names]
        self.config.substitutions += [
            (f"%errc_{name}", f"'{text}'") for name, text in zip(names, messages, strict=False)
        ]

    def use_default_substitutions(self) -> None:
        """FileCheck, `count` and `not` are built in, so they need no substitution."""
        self.config.substitutions.append(("%python", f'"{sys.executable}"'))
        self.add_err_msg_substitutions()

    def use_llvm_tool(
        self,
        name: str,
        search_env: str | None = None,
        required: bool = False,
        quiet: bool = False,
        search_paths: Sequence[str] | None = None,
        use_installed: bool = False,
    ) -> str | None:
        folders = [self.config.llvm_tools_dir] if search_paths is None else list(search_paths)
        if use_installed:
            folders.append(self.config.environment["PATH"])
        tool = os.environ.get(search_env or "") or FindTool(name).resolve(self, os.pathsep.join(folders))
        if required and not tool:
            self.lit_config.fatal(f"couldn't find '{name}' program")
        if tool and not quiet:
            self.lit_config.note(f"using {name}: {tool}")
        return tool

    def use_clang(
        self,
        additional_tool_dirs: Sequence[str] = (),
        additional_flags: Sequence[str] = (),
        required: bool = True,
        use_installed: bool = False,
    ) -> None:
        folders = self._put_on_paths("clang", additional_tool_dirs)
        clang = self.config.clang = self.use_llvm_tool("clang", "CLANG", required, False, folders, use_installed)
        if not clang:
            return
        headers = self.get_process_output([clang, "-print-file-name=include"])[0].strip()
        front_end = ["-cc1", "-internal-isystem", headers, "-nostdsysteminc"]
        flags = {"clang": [], "clang_cc1": front_end} | {
            key: [f"--driver-mode={mode}"] for key, mode in _CLANG_MODES.items()
        }
        flags["clang_analyze_cc1"] = [*front_end, "-analyze", "-setup-static-analyzer"]
        tools = [ToolSubst(f"%{key}", clang, extra_args=[*words, *additional_flags]) for key, words in flags.items()]
        self.add_tool_substitutions(tools, folders)
        self.config.substitutions.append(("%resource_dir", headers))
        for key, setting in (
            ("%llvmshlibdir", "llvm_shlib_dir"),
            ("%pluginext", "llvm_plugin_ext"),
            ("%itanium_abi_triple", "target_triple"),
        ):
            if value := getattr(self.config, setting, None):
                self.config.substitutions.append((key, value))

    def use_lld(
        self, additional_tool_dirs: Sequence[str] = (), required: bool = True, use_installed: bool = False
    ) -> bool:
        folders = self._put_on_paths("lld", additional_tool_dirs)
        names = ("ld.lld", "lld-link", "ld64.lld", "wasm-ld")
        found = {name: self.use_llvm_tool(name, None, required, False, folders, use_installed) for name in names}
        self.add_tool_substitutions([ToolSubst(re.escape(name), path) for name, path in found.items() if path], folders)
        return all(found.values())

    def _put_on_paths(self, project: str, extra_folders: Sequence[str]) -> list[str]:
        """Puts a project's and LLVM's folders on PATH and LD_LIBRARY_PATH, and returns those with tools."""

        def configured(*names: str) -> list[str]:
            return [folder for name in names if (folder := getattr(self.config, name, None))]

        folders = [*extra_folders, *configured(f"{project}_tools_dir", "llvm_tools_dir")]
        self.with_environment("PATH", folders, append_path=True)
        if libraries := configured(f"{project}_libs_dir", "llvm_shlib_dir", "llvm_libs_dir"):
            self.with_environment("LD_LIBRARY_PATH", libraries, append_path=True)
        return folders

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"litcheck does not support llvm_config.{name}")
