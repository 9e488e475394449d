"""A folder with one test in it, for the tests of `litcheck update`."""

from textwrap import dedent

import litcheck

CONFIG = '[tool.litcheck]\nsuffixes = [".ll", ".mir", ".t", ".s", ".txt", ".c", ".cpp"]\n'


class Case:
    def __init__(self, folder, name, text, **outputs):
        """Each keyword is a file beside the test, for `cat` to print."""
        (folder / "pyproject.toml").write_text(CONFIG)
        self.path = folder / name
        self.text = dedent(text)
        self.print(**outputs)

    @property
    def text(self):
        return self.path.read_text()

    @text.setter
    def text(self, text):
        self.path.write_text(text)

    def print(self, **outputs):
        for name, text in outputs.items():
            self.path.with_name(name).write_text(text)

    def edit(self, old, new):
        assert old in self.text
        self.text = self.text.replace(old, new, 1)

    def run_update(self, *flags):
        return litcheck.main(["update", "-j1", *flags, str(self.path)])

    def update(self, *flags):
        """Updates, and makes sure that the result passes and is settled."""
        assert self.run_update(*flags) == 0
        assert self.run_update("--check") == 0
        assert self.passes()
        return self.text

    def passes(self):
        return litcheck.main(["run", "-q", "-j1", str(self.path)]) == 0

    def refusal(self, capfd, *flags):
        """The message of an update that must fail and leave the file alone."""
        before = self.path.read_bytes()
        capfd.readouterr()
        assert self.run_update(*flags) == 1
        assert self.path.read_bytes() == before
        return capfd.readouterr().err
