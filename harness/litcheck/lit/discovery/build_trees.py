"""Finds the site config that CMake wrote for a suite of the source tree."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from litcheck.lit.compat.lit_config import LitConfig
from litcheck.lit.config.values import Config
from litcheck.lit.errors import LitError
from litcheck.lit.locate import SUITE_CONFIGS, first_config

_BUILD_NAME = re.compile(r"(?i).*build.*|out|obj.*")
_MAP_ENTRY = re.compile(r"""^map_config\(\s*(?:path\()?r?(['"])(.*?)\1\)?,\s*(?:path\()?r?(['"])(.*?)\3""", re.M)
_SOURCE_ENTRY = re.compile(r"^CMAKE_HOME_DIRECTORY:\w+=(.+)", re.M)
_LEVELS_UP = 4  # how far above a suite's folder its project's root may be
_SUBPROJECT_FOLDERS = ("", "tools", "projects")


class BuildTrees:
    def __init__(self, lit_config: LitConfig) -> None:
        self._lit_config = lit_config
        self._prefix = lit_config.config_prefix
        self.given = lit_config.options.build
        if self.given and not os.path.isdir(self.given):
            raise LitError(f"the build tree {self.given} is not a folder")

    def site_config_for(self, suite_folder: str) -> str | None:
        """Of several build trees it takes the one that we are in, and otherwise refuses to guess."""
        folder = Path(suite_folder).resolve()
        if self.given:
            build = Path(self.given).resolve()
            return self._in_tree(build, folder) or next((c for c in self._all_given if self._serves(c, folder)), None)
        here = Path.cwd().resolve()
        around_us = filter(_is_build_tree, (here, *here.parents))
        if site := next(filter(None, (self._in_tree(build, folder) for build in around_us)), None):
            return site
        found = {site: build for build in _builds_near(folder) if (site := self._in_tree(build, folder))}
        if len(found) > 1:
            choices = "".join(f"\n  --build {build}" for build in found.values())
            raise LitError(f"{suite_folder} has several build trees; choose one:{choices}")
        for site, build in found.items():
            self._lit_config.note(f"using the build tree {build}")
            return site
        return None

    def _in_tree(self, build: Path, folder: Path) -> str | None:
        if not self.given and not _is_trusted(build, folder):
            return None
        if mapped := _mapped_by_llvm_lit(build).get(folder):
            return mapped
        # CMake mirrors the source tree from some folder down.
        tails = (folder.parts[start:] for start in range(1, len(folder.parts) + 1))
        places = (str(build.joinpath(middle, *tail)) for tail in tails for middle in _SUBPROJECT_FOLDERS)
        configs = (first_config(place, SUITE_CONFIGS, self._prefix) for place in places)
        return next((site for site in configs if site and self._serves(site, folder)), None)

    @cached_property
    def _all_given(self) -> list[str]:
        configs = []
        for place, folders, _ in os.walk(os.path.abspath(self.given or "")):
            folders[:] = sorted(name for name in folders if name not in ("CMakeFiles", "Output") and name[0] != ".")
            configs.append(first_config(place, SUITE_CONFIGS, self._prefix))
        return list(filter(None, configs))

    def _serves(self, site: str, folder: Path) -> bool:
        """Runs a site config as far as the point where it shows which suite it is for."""
        if Path(site).parent.resolve() == folder:
            return False
        config = Config()
        try:
            LitConfig.load_config(_Probe(self._lit_config.host, diagnostic_level="fatal"), config, site)
        except _Reached as reached:
            return Path(reached.args[0]).parent.resolve() == folder
        except LitError:
            return False
        return bool(config.test_source_root) and Path(str(config.test_source_root)).resolve() == folder


class _Reached(BaseException):
    """A site config goes on to a suite's main config."""


class _Probe(LitConfig):
    def load_config(self, config: Config, path: str) -> Config:
        if os.path.basename(path) in (f"{self.config_prefix}.cfg", f"{self.config_prefix}.cfg.py"):
            raise _Reached(path)
        return super().load_config(config, path)


def _builds_near(folder: Path) -> Iterator[Path]:
    """Those in the suite's project, and those beside the project that were configured from it."""
    root = _project_root(folder)
    for parent in (folder, *folder.parents):
        is_inside = parent.is_relative_to(root)
        for child in _subfolders(parent):
            if not folder.is_relative_to(child):
                yield from (build for build in _builds_at(child) if is_inside or _is_configured_from(build, root))
        if not is_inside:
            return


def _project_root(folder: Path) -> Path:
    near = [folder, *folder.parents[:_LEVELS_UP]]
    checkouts = [path for path in near if os.path.exists(path / ".git")]
    projects = [path for path in reversed(near[1:]) if os.path.exists(path / "CMakeLists.txt")]
    return [*checkouts, *projects, folder.parent][0]


def _builds_at(folder: Path) -> list[Path]:
    if _is_build_tree(folder):
        return [folder]
    if not _BUILD_NAME.fullmatch(folder.name):
        return []
    inner = [*_subfolders(folder), *_subfolders(folder / "build")]  # where CMake's presets put them
    return [path for path in inner if _is_build_tree(path)] or [folder]


def _is_configured_from(build: Path, root: Path) -> bool:
    try:
        source = _SOURCE_ENTRY.search((build / "CMakeCache.txt").read_text("utf-8", "surrogateescape"))
    except OSError:
        return False
    return bool(source and Path(source[1]).resolve().is_relative_to(root))


def _subfolders(folder: Path) -> list[Path]:
    try:
        return sorted(Path(entry.path).resolve() for entry in os.scandir(folder) if entry.is_dir())
    except OSError:
        return []


def _is_build_tree(folder: Path) -> bool:
    return os.path.exists(folder / "CMakeCache.txt") or any(map(os.path.isfile, _llvm_lit_scripts(folder)))


def _is_trusted(build: Path, folder: Path) -> bool:
    """A site config is code, and a shared folder such as /tmp may hold anyone's."""
    try:
        return build.stat().st_uid in (folder.stat().st_uid, getattr(os, "getuid", int)())
    except OSError:
        return False


def _llvm_lit_scripts(build: Path) -> list[Path]:
    return [build / "bin" / "llvm-lit", build / "bin" / "llvm-lit.py"]


def _mapped_by_llvm_lit(build: Path) -> dict[Path, str]:
    """LLVM's build lists each main config, with its site config, in the script that starts lit."""
    return {
        (script.parent / source).resolve().parent: os.path.normpath(script.parent / site)
        for script in filter(os.path.isfile, _llvm_lit_scripts(build))
        for _, source, _, site in _MAP_ENTRY.findall(script.read_text("utf-8", "surrogateescape"))
        if (script.parent / site).is_file()
    }
