"""FileCheck as a Python assertion."""

import os
from collections.abc import Iterable, Mapping

from litcheck.filecheck.driver import run
from litcheck.filecheck.failure import Failure

_INLINE_NAME = "<checks>"


class CheckError(AssertionError):
    """The output fails its checks, or the checks are malformed; then `failures` is empty."""

    def __init__(self, message: str, failures: Iterable[Failure] = ()) -> None:
        super().__init__(message)
        self.failures = list(failures)

    def __reduce__(self) -> tuple[object, ...]:
        """Only the message crosses to another process: the failures hold the whole input and the parsed checks."""
        return type(self), self.args


def _as_bytes(text: str | bytes, role: str) -> bytes:
    if isinstance(text, str):
        return text.encode(errors="surrogateescape")
    if not isinstance(text, bytes):
        raise TypeError(f"{role} must be str or bytes, not {type(text).__name__}")
    return text


def check(
    output: str | bytes,
    checks: str | bytes | os.PathLike[str],
    *flags: str,
    prefixes: str | Iterable[str] = (),
    defines: Mapping[str, object] | None = None,
) -> None:
    """Raises `CheckError` unless `output` passes `checks`, which are the directives themselves or a `Path` to them.

    `flags` are FileCheck's. FILECHECK_OPTS is not read.
    """
    __tracebackhide__ = True
    if isinstance(checks, os.PathLike):
        name, files = os.path.abspath(checks), {}
    else:
        # LLVM misreads a last line such as `CHECK-EMPTY:` if no newline follows it.
        name, files = _INLINE_NAME, {_INLINE_NAME: _as_bytes(checks, "checks") + b"\n"}
    argv = [name, *flags]
    argv += [f"--check-prefixes={prefix}" for prefix in ([prefixes] if isinstance(prefixes, str) else prefixes)]
    argv += [f"-D{variable}={value}" for variable, value in (defines or {}).items()]
    outcome = run(argv, _as_bytes(output, "output"), files=files)
    if outcome.failures:
        from litcheck.filecheck.diff import explain

        raise CheckError(explain(outcome.failures).rstrip(), outcome.failures)
    # A flag such as --help checks nothing, and a malformed --implicit-check-not forbids nothing: neither may pass.
    if outcome.exit_code or outcome.stdout or outcome.stderr.startswith(b"command line:"):
        raise CheckError((outcome.stderr or outcome.stdout).decode(errors="replace").rstrip())
