"""`lit.llvm.llvm_config`: sets up a config's environment, features and tools."""

from __future__ import annotations

import errno
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from litcheck.lit.compat import util
from litcheck.lit.compat.llvm import clang
from litcheck.lit.compat.llvm.features import standard_features
from litcheck.lit.compat.llvm.subst import FindTool, ToolSubst
from litcheck.toolchains import load_toolchain

if TYPE_CHECKING:
    from litcheck.lit.compat.lit_config import LitConfig

__all__ = ["FindTool", "LLVMConfig", "ToolSubst"]

_UNIX_TOOLS = ("cmp.exe", "diff.exe", "echo.exe", "grep.exe", "sed.exe")
_LINKERS = ("ld.lld", "lld-link", "ld64.lld", "wasm-ld")


class LLVMConfig:
    normalize_triple = staticmethod(clang.with_four_parts)
    make_itanium_abi_triple = staticmethod(clang.itanium_abi_triple)
    make_msabi_triple = staticmethod(clang.ms_abi_triple)

    def __init__(self, lit_config: LitConfig, config: Any) -> None:
        self.lit_config = lit_config
        self.config = config
        wish = os.environ.get("LIT_USE_INTERNAL_SHELL")
        self.use_lit_shell = util.pythonize_bool(wish) if wish else lit_config.isWindows or lit_config.update_tests
        config.available_features.update(standard_features(config, lit_config.params))
        if lit_config.isWindows:
            self._prepare_windows()
        if util.pythonize_bool(lit_config.params.get("use_gmalloc")):
            library = lit_config.params.get("gmalloc_path", "/usr/lib/libgmalloc.dylib")
            self.with_environment("DYLD_INSERT_LIBRARIES", library)
        if {"asan", "x86_64-apple"} <= set(config.available_features):
            compiler = getattr(config, "host_cxx", None)
            if self.get_clang_has_lsan(compiler, config.target_triple):
                self.with_environment("ASAN_OPTIONS", "detect_leaks=1", append_path=True)

    def _prepare_windows(self) -> None:
        """Tests expect `grep` and `sed`, which on Windows mostly come with Git."""
        path = self.config.environment["PATH"]
        folder = self.lit_config.getToolsPath(getattr(self.config, "lit_tools_dir", None), path, _UNIX_TOOLS)
        if not folder and (git := util.which("git", path)):
            places = (os.path.join(git, *[".."] * levels, "usr", "bin") for levels in (2, 3))
            folder = util.whichTools(_UNIX_TOOLS, os.pathsep.join(map(os.path.normpath, places)))
        if folder:
            self.with_environment("PATH", folder, append_path=True)
        self.with_system_environment(["SystemDrive", "PLATFORM"])

    def with_environment(self, variable: str, value: Any, append_path: bool = False) -> None:
        if append_path:
            # Despite the parameter's name, lit puts the new folders first.
            added = [value] if isinstance(value, str | os.PathLike) else value
            present = self.config.environment.get(variable, "").split(os.pathsep)
            paths = (os.path.normcase(os.path.normpath(path)) for path in [*added, *present] if path)
            value = os.pathsep.join(dict.fromkeys(paths))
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
        self, features: Sequence[tuple[str, Mapping[str, str] | Callable[[str], Iterable[str]]]]
    ) -> None:
        """Adds features according to the line that `llvm-config` prints for each flag."""
        program = os.path.join(self.config.llvm_tools_dir, "llvm-config")
        answers = self.get_process_output([program, *(flag for flag, _ in features)])[0].splitlines()
        for (_, rule), answer in zip(features, answers, strict=False):
            found = rule(answer) if callable(rule) else (rule[regex] for regex in rule if re.search(regex, answer))
            self.config.available_features.update(found)

    def find_program(self, name: str, folders: str) -> str | None:
        """A tool of the toolchain keeps its name, by which the shell knows it."""
        toolchain = self.lit_config.options.toolchain or self.config.litcheck_toolchain
        return name if name in load_toolchain(toolchain) else util.which(name, folders)

    def add_tool_substitutions(self, tools: Iterable[str | ToolSubst], search_dirs: Any = None) -> bool:
        folders = search_dirs or self.config.llvm_tools_dir
        path = os.fspath(folders) if isinstance(folders, str | os.PathLike) else os.pathsep.join(map(str, folders))
        found = []
        for tool in tools:
            if resolved := (tool if isinstance(tool, ToolSubst) else ToolSubst(tool)).resolve(self, path):
                pattern, pipe, command = resolved
                if not command:
                    return False
                found.append((pattern, pipe + command if pipe else command))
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
        self.config.substitutions.append(("%python", f'"{sys.executable}"'))
        if folder := getattr(self.config, "llvm_tools_dir", None):
            self.add_tool_substitutions(["FileCheck"], [folder])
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
        tool: str | None = self.config.environment.get(search_env) or self.find_program(name, os.pathsep.join(folders))
        if not tool:
            if required:
                advice = f", try setting {search_env} in your environment" if search_env else ""
                self.lit_config.fatal(f"couldn't find '{name}' program{advice}")
            return None
        if not quiet:
            self.lit_config.note(f"using {name}: {os.path.normpath(tool)}")
        return os.path.normpath(tool)

    def get_clang_builtin_include_dir(self, compiler: str) -> str:
        folder = self.get_process_output([compiler, "-print-file-name=include"])[0].strip()
        if not folder:
            self.lit_config.fatal(f"Couldn't find the include dir for Clang ('{compiler}')")
        return folder if self.use_lit_shell else folder.replace(os.sep, "/")

    def clang_has_bounds_safety(self, additional_flags: Sequence[str] | None = None) -> bool:
        compiler = self.config.clang
        command = [compiler, *(additional_flags or ()), "-fbounds-safety", "-###"]
        return bool(compiler) and os.path.exists(compiler) and self.check_process_success(command)

    def get_clang_has_lsan(self, compiler: str | None, triple: str) -> bool:
        version = self.get_process_output([compiler.split()[0], "--version"])[0] if compiler else ""
        if "clang" not in version:
            self.lit_config.warning(f"the suite uses sanitizers, but config.host_cxx ({compiler}) is not clang")
            return False
        return "-linux" in triple or bool(re.match("x86_64.*-apple", triple) and "Apple " not in version)

    def clang_setup(self, additional_tool_dirs: Sequence[str] = ()) -> None:
        """All of `use_clang` that tools built on clang need too."""
        config = self.config
        self.clear_environment(clang.MISLEADING_VARIABLES.split() + ["INCLUDE"] * (not self.lit_config.isWindows))
        self._extend_paths(self._tool_folders("clang", additional_tool_dirs))
        for key, setting in (("%llvmshlibdir", "llvm_shlib_dir"), ("%pluginext", "llvm_plugin_ext")):
            config.substitutions += [(key, value) for value in self._settings(setting)]
        target, host = (getattr(config, name, None) or "" for name in ("target_triple", "host_triple"))
        if not target:
            self.lit_config.note("there is no default target triple, so some tests may fail")
        if host.startswith("@"):  # CMake left its placeholder
            host = ""
        config.substitutions += [
            ("%itanium_abi_triple", target and clang.with_four_parts(clang.itanium_abi_triple(target))),
            ("%ms_abi_triple", target and clang.ms_abi_triple(target)),
            ("%target_itanium_abi_host_triple", host and f"--target={clang.itanium_abi_triple(host)}"),
            *clang.standard_substitutions(int(os.environ.get("LIT_CLANG_STD_GROUP", 0))),
        ]

    def use_clang(
        self,
        additional_tool_dirs: Sequence[str] = (),
        additional_flags: Sequence[str] = (),
        required: bool = True,
        use_installed: bool = False,
    ) -> None:
        self.clang_setup(additional_tool_dirs)
        folders = self._tool_folders("clang", additional_tool_dirs)
        compiler = self.config.clang = self.use_llvm_tool("clang", "CLANG", required, False, folders, use_installed)
        if compiler:
            self.config.available_features.add("clang")
            headers = self.get_clang_builtin_include_dir(compiler)
            tools = (
                ToolSubst(key, compiler, extra_args=[*arguments, *additional_flags])
                for key, arguments in clang.invocations(headers).items()
            )
            self.add_tool_substitutions(tools, folders or [""])
            self.config.substitutions.append(("%resource_dir", headers))
        self.config.substitutions += clang.forbidden_spellings()

    def use_lld(
        self, additional_tool_dirs: Sequence[str] = (), required: bool = True, use_installed: bool = False
    ) -> bool:
        folders = self._tool_folders("lld", additional_tool_dirs)
        self._extend_paths(folders, "lld_libs_dir")
        paths = {name: self.use_llvm_tool(name, None, required, False, folders, use_installed) for name in _LINKERS}
        found = {name: path for name, path in paths.items() if path}
        self.config.available_features.update(found)
        tools = [ToolSubst(name.replace(".", r"\."), path) for name, path in found.items()]
        self.add_tool_substitutions(tools, folders or [""])
        return found == paths

    def _settings(self, *names: str) -> list[str]:
        return [value for name in names if (value := getattr(self.config, name, None))]

    def _tool_folders(self, project: str, first: Sequence[str]) -> list[str]:
        return [*first, *self._settings(*(f"{name}_tools_dir" for name in (self.config.name.lower(), project, "llvm")))]

    def _extend_paths(self, tool_folders: Sequence[str], *library_settings: str) -> None:
        self.with_environment("PATH", tool_folders, append_path=True)
        settings = f"{self.config.name.lower()}_libs_dir", *library_settings, "llvm_shlib_dir", "llvm_libs_dir"
        variable = "LIBPATH" if sys.platform.startswith("aix") else "LD_LIBRARY_PATH"
        if libraries := self._settings(*settings):
            self.with_environment(variable, libraries, append_path=True)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"litcheck does not support llvm_config.{name}")
