"""The substitutions that name a test's files: `%s`, `%t` and their kin."""

import os
import re
from pathlib import PurePath
from typing import NamedTuple

from litcheck.lit.suite import Test

_FORMS = {
    "%X": "",
    "%/X": "/",
    "%:X": ":",
    "%{X:real}": "real",
    "%{/X:real}": "/real",
    "%{/X:regex_replacement}": "sed",
}
_PATHS = {form.replace("X", letter): (letter, style) for letter in "sSptT" for form, style in _FORMS.items()}
_OTHERS = "%{pathsep} %{fs-sep} %{fs-src-root} %{fs-tmp-root} %{s:basename} %{t:stem} %basename_t %/et"

NAMES = (*_OTHERS.split(), *_PATHS)
ANY_NAME = re.compile("|".join(map(re.escape, NAMES)))


class Paths(NamedTuple):
    source: str
    output_folder: str
    output_base: str  # `%t` without its ending

    @staticmethod
    def of(test: Test) -> "Paths":
        source, folder = test.source_path, test.output_folder
        return Paths(source, folder, os.path.join(folder, os.path.basename(source)))

    def with_forward_slashes(self) -> "Paths":
        """As bash wants them on Windows."""
        return Paths(*(path.replace(os.sep, "/") for path in self))

    def value(self, name: str) -> str:
        if name in _PATHS:
            letter, style = _PATHS[name]
            return _styled(self._path(letter), style) if style else self._path(letter)
        match name:
            case "%{pathsep}":
                return os.pathsep
            case "%{fs-sep}":
                return os.sep
            case "%{fs-src-root}":
                return PurePath(self.source).anchor
            case "%{fs-tmp-root}":
                return PurePath(self.output_base).anchor
            case "%/et":  # for a string in JSON, in a replacement of sed's, in quotes
                return self._path("t").replace("\\", "\\" * 8)
            case _:
                return os.path.basename(self.source if name == "%{s:basename}" else self.output_base)

    def _path(self, letter: str) -> str:
        if letter in "tT":
            return f"{self.output_base}.tmp" if letter == "t" else self.output_folder
        return self.source if letter == "s" else os.path.dirname(self.source)


def _styled(path: str, style: str) -> str:
    if style.endswith("real"):
        path = os.path.realpath(path)
    if style != "real":
        path = path.replace(os.sep, "/")
    if style == ":":  # so that it can follow another path
        drive, rest = os.path.splitdrive(path)
        return drive.removesuffix(":") + rest if drive else rest.removeprefix("/")
    return re.sub("[@&]", r"\\\g<0>", path) if style == "sed" else path
