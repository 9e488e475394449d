"""Carries bytes between the commands of a pipeline, and from them to the test's log."""

import contextlib
import os
import threading

from litcheck.lit.process.model import Process
from litcheck.lit.process.system import pipe, readable
from litcheck.lit.shell.state import ShellError

MAX_INPUT_BYTES = 2_000_000_000
KEPT_BYTES = 256 * 1024  # of the start, and again of the end, of output that is only for reading by people
_CHUNK = 1 << 16
_FITS_ANY_PIPE = 4096
_SHORTEST_WAIT, _LONGEST_WAIT = 0.001, 0.05
_MOST_LAST_READS = 16  # a full pipe's worth, so that a child that never stops writing holds nothing up


class Channel:
    """One output of a command. It stays in memory unless a process writes to it, which takes a pipe."""

    __slots__ = ("_data", "dropped", "is_abandoned", "reader", "whole")

    def __init__(self, whole: bool = False) -> None:
        self.whole = whole
        self.reader: int | None = None
        self.is_abandoned = False  # by the command that was to read it
        self.dropped = 0
        self._data: bytes | bytearray = b""

    @property
    def is_empty(self) -> bool:
        return not self._data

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
            self.dropped += len(self._data) - 2 * KEPT_BYTES
            del self._data[KEPT_BYTES:-KEPT_BYTES]

    def take(self) -> bytes:
        data, self._data = self._data, b""
        if self.whole or (len(data) <= 2 * KEPT_BYTES and not self.dropped):
            return bytes(data)
        left_out = self.dropped + len(data) - 2 * KEPT_BYTES
        return b"%s\n[%d bytes left out]\n%s" % (data[:KEPT_BYTES], left_out, data[-KEPT_BYTES:])


class Pump:
    """Keeps reading the pipes of a test, so that no process blocks on a full one."""

    def __init__(self) -> None:
        self._channels: dict[int, Channel] = {}
        self._lent: dict[int, Channel] = {}

    def open(self, channel: Channel) -> int:
        """A descriptor that writes to the channel. The caller closes it."""
        channel.reader, writer = pipe()
        self._channels[channel.reader] = channel
        return writer

    def lend(self, reader: int) -> int:
        """Leaves the reading of a pipe to a process."""
        self._lent[reader] = self._channels.pop(reader)
        return reader

    def abandon(self, channel: Channel) -> None:
        """Reads what its command left unread, so that the writer can finish. An endless one is cut off."""
        channel.is_abandoned = True
        if channel.reader in self._lent:
            self._channels[channel.reader] = self._lent.pop(channel.reader)

    def hang_up(self, channel: Channel) -> None:
        if (reader := channel.reader) is not None:
            channel.reader = None
            self._channels.pop(reader, None)
            self._lent.pop(reader, None)
            os.close(reader)

    def wait_for_end(self, channel: Channel) -> None:
        """Waits until every process that could write to the channel has ended or closed it."""
        while channel.reader is not None:
            self._read(_LONGEST_WAIT)

    def wait_for_exit(self, process: Process) -> int:
        seconds = _SHORTEST_WAIT
        while self._channels and process.poll() is None:
            # Its pipes close as it ends, just before it can be waited for.
            seconds = _SHORTEST_WAIT if self._read(seconds) else min(2 * seconds, _LONGEST_WAIT)
        return process.wait()

    def read_what_is_there(self) -> None:
        for _ in range(_MOST_LAST_READS):
            if not self._channels or not self._read(0):
                return

    def close(self) -> None:
        for channel in [*self._channels.values(), *self._lent.values()]:
            self.hang_up(channel)

    def _read(self, seconds: float) -> bool:
        ready = readable(self._channels, seconds)
        for reader in ready:
            channel = self._channels[reader]
            if data := os.read(reader, _CHUNK):
                channel.write(data)
            if not data or (channel.is_abandoned and channel.dropped > MAX_INPUT_BYTES):
                self.hang_up(channel)
        return bool(ready)


def pipe_holding(data: bytes) -> int:
    """A descriptor from which to read the data. It is a pipe, as it would be if a process had written them."""

    def fill() -> None:
        with contextlib.suppress(OSError), open(writer, "wb") as file:  # the reader may leave early
            file.write(data)

    reader, writer = pipe()
    if len(data) <= _FITS_ANY_PIPE:
        fill()
    else:
        threading.Thread(target=fill, daemon=True).start()
    return reader
