"""Which tests a change on disk concerns. The watcher only wakes us: comparing stamps also sees edits during a run."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from litcheck.lit.errors import LitError
from litcheck.lit.locate import LOCAL_CONFIGS, SUITE_CONFIGS
from litcheck.lit.results import Result
from litcheck.lit.suite import Test

_QUIET_MILLISECONDS = 100  # an editor or a linker writes in several steps
_Stamp = tuple[int, ...] | None


class Changes:
    def __init__(self, paths: Sequence[str], config_prefix: str) -> None:
        try:
            from watchfiles import watch
        except ImportError:
            raise LitError("--watch needs the package watchfiles, which litcheck's extra `watch` installs") from None
        self._watch = watch
        self._prefix = config_prefix
        self._named = {Path(path).absolute() for path in paths}
        self._trees = {path for path in self._named if path.is_dir()}
        self._folders = {path.parent for path in self._named - self._trees}
        self._tools: dict[Test, Sequence[str]] = {}
        self._stamps: dict[str, _Stamp] = {}
        self._configs: dict[str, _Stamp] = {}
        self._listings: dict[str, _Stamp] = {}  # of folders, from before the last search for tests

    def forget(self) -> None:
        """Every test is due again."""
        self._tools = {}
        self._configs = self._config_stamps()

    def due(self, tests: list[Test]) -> list[Test]:
        """The tests that are new, or whose file, tool or input has changed since the last call."""
        self._include(tests)
        stamps = {path: _stamp(path) for path in {*self._stamps, *self._inputs(), *(t.source_path for t in tests)}}
        # A tool that is gone is being built.
        changed = {path for path, stamp in stamps.items() if stamp and stamp != self._stamps.get(path)}
        inputs = [Path(path) for path in changed if "Inputs" in Path(path).parts]
        self._stamps = stamps
        due = [
            test
            for test in tests
            if test not in self._tools
            or not changed.isdisjoint((test.source_path, *self._tools[test]))
            or any(_may_read(test, path) for path in inputs)
        ]
        self._tools = {test: self._tools.get(test, ()) for test in tests}
        return due

    def learn(self, results: Mapping[Test, Result], start_ns: int) -> None:
        """Notes the tools that these tests ran. One that was written since `start_ns` counts as changed."""
        self._tools |= {test: result.programs for test, result in results.items()}
        for path in {path for result in results.values() for path in result.programs} - self._stamps.keys():
            if "Output" not in Path(path).parts:  # the test built it
                stamp = _stamp(path)
                self._stamps[path] = stamp if stamp and max(stamp[:2]) < start_ns else None

    def has_config_changed(self) -> bool:
        return self._configs != self._config_stamps()

    def wait(self) -> None:
        """Returns once something may have changed."""
        parents = {os.path.dirname(name) for path in self._stamps for name in (path, os.path.realpath(path))}
        folders = list(filter(os.path.isdir, {*parents, *map(str, self._all_folders())}))
        events = self._watch(
            *folders,
            watch_filter=None,
            recursive=False,
            step=_QUIET_MILLISECONDS,
            rust_timeout=_QUIET_MILLISECONDS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        try:
            # Its first answer shows that it is listening. What happened before that, only the stamps tell.
            if not (next(events) or self._is_stale()):
                next(filter(None, events))
        except FileNotFoundError:
            return
        except OSError as error:
            raise LitError(f"cannot watch for changes: {error}") from None
        finally:
            events.close()
            self._listings = self._folder_stamps()

    def _is_stale(self) -> bool:
        if self._listings != self._folder_stamps() or self.has_config_changed():
            return True
        return any(_stamp(path) != stamp for path, stamp in self._stamps.items())

    def _folder_stamps(self) -> dict[str, _Stamp]:
        return {path: _stamp(path) for path in map(str, self._all_folders())}

    def _include(self, tests: Iterable[Test]) -> None:
        known = len(self._folders)
        for suite, folder in {(test.suite, os.path.dirname(test.source_path)) for test in tests}:
            root = Path(suite.source_root)
            above = [path for path in Path(folder).parents if path.is_relative_to(root)]
            self._folders.update((Path(folder), *above, Path(suite.config_folder), *root.parents[:1]))
        if len(self._folders) > known:
            self._configs = self._config_stamps() | self._configs

    def _all_folders(self) -> set[Path]:
        trees = [*self._trees, *(folder / "Inputs" for folder in self._folders)]
        return self._folders | {folder for tree in trees for folder, _ in _walk(tree)}

    def _inputs(self) -> Iterator[str]:
        for folder in self._folders:
            yield from (str(inner / name) for inner, names in _walk(folder / "Inputs") for name in names)

    def _config_stamps(self) -> dict[str, _Stamp]:
        names = ["pyproject.toml", *(f"{self._prefix}.{ending}" for ending in (*SUITE_CONFIGS, *LOCAL_CONFIGS))]
        paths = (os.path.join(folder, name) for folder in self._all_folders() for name in names)
        return {path: stamp for path in paths if (stamp := _stamp(path))}


def _stamp(path: str) -> _Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def _walk(tree: Path) -> Iterator[tuple[Path, list[str]]]:
    for folder, subfolders, files in os.walk(tree):
        subfolders[:] = [] if "pyvenv.cfg" in files else [n for n in subfolders if n != "Output" and n[0] != "."]
        yield Path(folder), [name for name in files if name[0] != "."]


def _may_read(test: Test, input_file: Path) -> bool:
    """A test in or below the folder that holds `Inputs`, and that names what is directly in it."""
    parts = input_file.parts
    at = parts.index("Inputs")
    if not Path(test.source_path).is_relative_to(Path(*parts[:at])):
        return False
    try:
        return os.fsencode(Path(parts[at + 1]).stem) in Path(test.source_path).read_bytes()
    except OSError:
        return False
