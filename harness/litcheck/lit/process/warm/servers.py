"""One worker's servers: which calls get one, and when it is dropped."""

import sys
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping

from litcheck.lit.process.executables import python_of
from litcheck.lit.process.model import Launch, Process
from litcheck.lit.process.system import Sandbox
from litcheck.lit.process.warm.server import CannotWarm, Server, kind_of

CALLS_THAT_REPAY = 3  # a server costs about what two warm calls save
MOST_SERVERS = 48
MOST_MEMORY = 1 << 30
# The variables in which one server's calls may differ. Any other may have been read while the tool started.
_OF_ONE_CALL = frozenset(["LIT_CURRENT_TESTCASE", "PWD", "OLDPWD", "SHLVL", "_"])


def lasting_variables(env: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if name not in _OF_ONE_CALL}


class Servers:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._servers: dict[Hashable, Server] = {}  # the least recently used first
        self._outdated: list[Server] = []  # their calls may still be running
        self._calls: Counter[int] = Counter()
        self._refusals: dict[int, CannotWarm] = {}
        self._run = 0

    def begin_run(self, run: int) -> None:
        if run != self._run:
            self._run = run
            self._refusals.clear()

    def start(self, launch: Launch, at_once: bool, module: str | None = None) -> tuple[Process, Server] | None:
        """Raises CannotWarm, or returns None for a call that has been too rare so far, unless `at_once`."""
        if launch.limits:
            raise CannotWarm("the test has set ulimit")
        env = lasting_variables(launch.env)
        key = launch.program, launch.argv[0], frozenset(env.items()), module or kind_of(launch.streams[2])
        server = self._servers.pop(key, None)
        if server and not server.is_current(self._run):
            self._outdated.append(server)
            server = None
        if server is None:
            if known := self._refusals.get(hash(key)):
                raise known.with_traceback(None)
            self._calls[hash(key)] += 1
            if not at_once and self._calls[hash(key)] < CALLS_THAT_REPAY:
                return None
            del self._calls[hash(key)]
            try:
                server = start_server(launch._replace(env=env), module, self._sandbox)
            except CannotWarm as refusal:
                self._refusals[hash(key)] = refusal
                raise
        self._servers[key] = server
        return server.start(launch), server

    def trim(self) -> None:
        """Call it while no call is running."""
        servers = self._servers
        while len(servers) > MOST_SERVERS or (len(servers) > 1 and _memory(servers.values()) > MOST_MEMORY):
            self._outdated.append(servers.pop(next(iter(servers))))
        while self._outdated:
            self._outdated.pop().stop()

    def stop(self) -> None:
        self._outdated += self._servers.values()
        self._servers.clear()
        self.trim()


def start_server(model: Launch, module: str | None, sandbox: Sandbox) -> Server:
    if sys.platform == "win32":
        raise CannotWarm("Windows cannot fork")
    elif python := python_of(model.program):
        from litcheck.lit.process.warm.python import PythonServer

        return PythonServer(python, model, module, sandbox)
    elif sys.platform == "linux":
        from litcheck.lit.process.warm.native import NativeServer

        return NativeServer(model, sandbox.group)
    else:
        raise CannotWarm("native tools can be warm only on Linux")


def _memory(servers: Iterable[Server]) -> int:
    return sum(server.memory for server in servers)
