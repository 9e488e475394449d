"""What bad input raises."""


class LitError(Exception):
    """A fault in a config, a test or an argument. Its text is a finished message for the user."""

    def at(self, path: str, line: int) -> "LitError":
        return LitError(f"{path}:{line}: {self}")


class NoSuchTest(LitError):
    """A path that names nothing."""
