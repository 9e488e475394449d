"""Carries bytes between the commands of a pipeline, and from them to the test's log."""

import os
import select
from collections.abc import Callable

from litcheck.lit.shell.state import ShellError

MAX_INPUT_BYTES = 2_000_000_000
KEPT_BYTES = 256 * 1024  # of the start, and again of the end, of output that is only for reading by people
ORPHAN_PATIENCE_MILLISECONDS = 5000
_CHUNK = 1 << 16
_IDLE_MILLISECONDS = 50


class Channel:
    """One output of a command. It stays in memory unless a process writes to it, which takes a pipe."""

    __slots__ = ("_data", "_dropped", "reader", "whole")

    def __init__(self, whole: bool = False) -> None:
        self.whole = whole
        self.reader: int | None = None
        self._data: bytes | bytearray = b""
        self._dropped = 0

    def write(self, data: bytes) -> None:
        if not self._data:
            self._data = data
            return
        if not isinstance(self._data, bytearray):
            self._data = bytearray(self._data)
        self._data += data
        if len(self._data) > MAX_INPUT_BYTES:
            self._data = b""
            raise ShellError(f"a command that runs in process cannot read more than {MAX_INPUT_BYTES:,} bytes")
        if not self.whole and len(self._data) > 4 * KEPT_BYTES:
            self._dropped += len(self._data) - 2 * KEPT_BYTES
            del self._data[KEPT_BYTES:-KEPT_BYTES]

    def take(self) -> bytes:
        data, self._data = self._data, b""
        if self.whole or (len(data) <= 2 * KEPT_BYTES and not self._dropped):
            return bytes(data)
        left_out = self._dropped + len(data) - 2 * KEPT_BYTES
        return b"%s\n[%d bytes left out]\n%s" % (data[:KEPT_BYTES], left_out, data[-KEPT_BYTES:])


class Pump:
    """Keeps reading every pipe of a pipeline, so that no process blocks on a full one."""

    def __init__(self) -> None:
        self._channels: dict[int, Channel] = {}
        self._poller = select.poll()

    def open(self, channel: Channel) -> int:
        """A descriptor that writes to the channel. The caller closes it."""
        channel.reader, writer = os.pipe()
        self._channels[channel.reader] = channel
        self._poller.register(channel.reader, select.POLLIN)
        return writer

    def release(self, reader: int) -> int:
        """Hands a channel's pipe to the caller, who closes it."""
        self._channels.pop(reader).reader = None
        self._poller.unregister(reader)
        return reader

    def read_to_end(self, channel: Channel, all_exited: Callable[[], bool]) -> bytes:
        """Reads until the pipe closes, or until the children that outlived its writers have long been silent."""
        channel.whole = True
        only_orphans = False
        while channel.reader is not None:
            if self._read(ORPHAN_PATIENCE_MILLISECONDS if only_orphans else _IDLE_MILLISECONDS):
                continue
            if only_orphans:
                break
            only_orphans = all_exited()
        return channel.take()

    def drain(self, all_exited: Callable[[], bool]) -> None:
        """Reads until the pipes close, or until only children that outlived their parents hold them open."""
        while self._channels:
            self._read(_IDLE_MILLISECONDS)
            if self._channels and all_exited():
                self._read(0, chunk=1 << 20)
                return

    def close(self) -> None:
        for reader in list(self._channels):
            os.close(self.release(reader))

    def _read(self, timeout: int, chunk: int = _CHUNK) -> bool:
        ready = self._poller.poll(timeout)
        for reader, _ in ready:
            if data := os.read(reader, chunk):
                self._channels[reader].write(data)
            else:
                os.close(self.release(reader))
        return bool(ready)
