"""What one worker keeps from test to test: its sandbox, its warm tools and its parsed check files."""

import os
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial

from litcheck import filecheck
from litcheck.lit.process.executables import is_shell_script, write_executable
from litcheck.lit.process.system import Sandbox, find_program
from litcheck.lit.process.warm.servers import Servers
from litcheck.lit.shell.diff import diff
from litcheck.lit.shell.split_file import split_file
from litcheck.lit.shell.state import NULL_DEVICE, Reply, State, Stdin
from litcheck.lit.shell.utilities import cat, count, echo

Utility = Callable[[list[str], State, Stdin], Reply]


class Workbench:
    def __init__(self) -> None:
        self.sandbox = Sandbox()
        self.servers = Servers(self.sandbox)
        self.temporary = os.path.join(self.sandbox.folder, "tmp")
        os.mkdir(self.temporary)
        self.utilities: dict[str, Utility] = {"cat": cat, "count": count, "diff": diff, "echo": echo}
        self.utilities |= {"split-file": split_file, "FileCheck": partial(_file_check, filecheck.Cache())}
        self.has_wrapper = lru_cache(_has_wrapper)
        self._folders: dict[str, str] = {}

    def folder_of(self, label: str, targets: Mapping[str, str]) -> str:
        """A folder with an executable for each target, through which scripts and other shells reach them."""
        if label not in self._folders:
            folder = os.path.join(self.sandbox.folder, f"bin{len(self._folders)}")
            os.makedirs(folder, exist_ok=True)
            for name, target in targets.items():
                write_executable(os.path.join(folder, name), target)
            self._folders[label] = folder
        return self._folders[label]

    def close(self) -> None:
        self.servers.stop()
        self.sandbox.close()


def _has_wrapper(name: str, search_path: str) -> bool:
    """Whether the name finds a shell script, which may add flags or be another tool altogether."""
    program = find_program(name, filter(os.path.isabs, search_path.split(os.pathsep)))
    return program is not None and is_shell_script(program)


class _Devices(Mapping[str, bytes]):
    """The files that FileCheck must not open from inside the runner, since they would be the runner's."""

    def __init__(self, state: State, stdin: Stdin) -> None:
        self._state = state
        self._stdin = stdin

    def __contains__(self, name: object) -> bool:
        return name == NULL_DEVICE or (name != "-" and self._state.standard_stream(str(name)) is not None)

    def __getitem__(self, name: str) -> bytes:
        if name not in self:
            raise KeyError(name)
        return self._state.read(name, self._stdin)

    def __iter__(self) -> Iterator[str]:
        return iter([NULL_DEVICE])

    def __len__(self) -> int:
        return 1


def _file_check(cache: filecheck.Cache, arguments: list[str], state: State, stdin: Stdin) -> Reply:
    outcome = filecheck.run(arguments, stdin, cwd=state.cwd, env=state.env, cache=cache, files=_Devices(state, stdin))
    return Reply(outcome.exit_code, outcome.stdout, outcome.stderr, outcome.failures)
