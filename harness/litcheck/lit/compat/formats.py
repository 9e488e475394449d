"""`lit.formats`. Only ShTest runs; the others exist so that a config loads and its format is refused by name."""

from collections.abc import Iterable


class TestFormat:
    def __init__(self, *arguments: object, **keywords: object) -> None:
        pass


class FileBasedTest(TestFormat):
    pass


class ExecutableTest(FileBasedTest):
    pass


class GoogleTest(TestFormat):
    pass


class ShTest(FileBasedTest):
    def __init__(
        self,
        execute_external: bool = False,
        extra_substitutions: Iterable[tuple[str, str]] = (),
        preamble_commands: Iterable[str] = (),
        force_execute_external: bool = False,
    ) -> None:
        self.execute_external = execute_external or force_execute_external
        self.extra_substitutions = list(extra_substitutions)
        self.preamble_commands = list(preamble_commands)


def unsupported_format(test_format: object) -> str | None:
    """The name of a format that litcheck cannot run, or None."""
    overrides = any(hasattr(test_format, name) for name in ("execute", "getTestsInDirectory", "getTestsForPath"))
    if test_format is None or (isinstance(test_format, ShTest) and not overrides):
        return None
    return type(test_format).__name__
