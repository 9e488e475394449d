"""`litcheck run --watch`."""

import os
import re
import signal
from pathlib import Path

import pytest

TOOL = "#!/bin/sh\necho {}\n"


def hear_ctrl_c():
    """A shell's background job ignores it, and passes that on."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.fixture
def rounds(project):
    """Starts watching, and gives the verdicts of one round after another."""
    project.suite(
        {
            "bin/tool": TOOL.format("old"),
            "a.test": "RUN: tool | FileCheck %s\nCHECK: {{old|new}}",
            "z.test": "RUN: tool | FileCheck %s\nCHECK: new",
            "plain.test": "RUN: true",
            "sub/data.test": "RUN: cat %S/Inputs/words.txt | FileCheck %s\nCHECK: one",
            "sub/Inputs/words.txt": "one",
        }
    )
    flags = ["--watch", "-j1", "--order=lexical", "--path=bin", "."]
    with open(project.root.parent / "log", "w") as log:
        process = project.start("litcheck", "run", *flags, stdout=log, preexec_fn=hear_ctrl_c)
    seen = []

    def next_round():
        def parts():
            return Path(log.name).read_text().split("Waiting for changes")

        project.wait_for(lambda: len(parts()) > len(seen) + 1)
        seen.append(parts()[len(seen)])
        return re.findall(r"^(\w+): demo :: (\S+)", seen[-1], re.MULTILINE) or seen[-1]

    assert len(next_round()) == 4
    yield next_round
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130


def save(path, text):
    """In one step, as editors and linkers do, so that one change makes one round."""
    staged = Path("../staged")
    staged.write_text(text)
    staged.chmod(0o755)
    os.makedirs(Path(path).parent, exist_ok=True)
    staged.replace(path)


def test_a_change_reruns_what_it_concerns(rounds):
    save("plain.test", "RUN: false")
    assert rounds() == [("FAIL", "plain.test")]
    save("bin/tool", TOOL.format("new"))
    assert rounds() == [("PASS", "z.test"), ("PASS", "a.test")]
    save("sub/Inputs/words.txt", "two")
    assert rounds() == [("FAIL", "sub/data.test")]
    save("new/b.test", "RUN: true")
    assert rounds() == [("PASS", "new/b.test")]


def test_a_config_is_read_again_even_after_an_error(rounds):
    save("sub/lit.local.cfg", "undefined_name")
    assert "NameError" in rounds()
    save("sub/lit.local.cfg", "config.unsupported = True")
    assert ("UNSUPPORTED", "sub/data.test") in rounds()


def test_an_edit_during_a_run_is_not_missed(rounds, project):
    save("plain.test", "RUN: sh -c 'touch ../started; while [ ! -e ../go ]; do sleep 0.05; done'")
    project.wait_for(Path("../started").exists)
    save("a.test", "RUN: false")
    Path("../go").touch()
    assert rounds() == [("PASS", "plain.test")]
    assert rounds() == [("FAIL", "a.test")]
