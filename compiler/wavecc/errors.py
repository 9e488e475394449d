"""The errors that reach users as a message and an exit status, never as a traceback."""


class CompileError(Exception):
    """The input or the options are wrong."""


class UnsupportedError(CompileError):
    """The input is valid, but needs something that wavecc lacks. The message names it."""
