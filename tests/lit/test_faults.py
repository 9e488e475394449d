"""Tools and workers that misbehave give the right verdict or a prompt exit, and leave no process behind."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from litcheck.lit.session import Options, Session

SLEEPER = "sh -c 'echo $$ > %S/{}; exec sleep 600'"
DAEMON = """
    import os, sys, time
    if os.fork():
        while not os.path.exists(sys.argv[1]):
            time.sleep(0.01)
        sys.exit()
    os.setsid()
    with open(sys.argv[1] + ".new", "w") as file:
        print(os.getpid(), file=file)
    os.rename(sys.argv[1] + ".new", sys.argv[1])
    time.sleep(600)
"""


def test_a_timeout_kills_the_whole_tree(project):
    script = "sleep 600 & echo $! > child\nenv -i sleep 600 & echo $! > bare\necho started\nwait"
    project.suite(
        {"a.test": "XFAIL: *\nRUN: sh Inputs/tree | cat > /dev/null", "b.test": "RUN: true", "Inputs/tree": script}
    )
    done = project.run("--timeout=1")
    assert done.codes == {"a.test": "TIMEOUT", "b.test": "PASS"}
    assert "Reached timeout of 1 seconds" in done.output
    project.assert_ends(project.pid_in("child"))
    project.assert_ends(project.pid_in("bare"))


def test_a_timeout_covers_filecheck_in_process(project):
    os.mkfifo("never")
    project.suite(
        {"a.test": "RUN: FileCheck %s --input-file never\nCHECK: a"}, "lit_config.maxIndividualTestTime = 0.2"
    )
    assert project.run().codes == {"a.test": "TIMEOUT"}


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_a_timeout_works_off_the_main_thread(project):
    project.suite({"a.test": "RUN: sleep 600"})
    codes = []
    with Session(Options(timeout=0.2)) as session:
        thread = threading.Thread(
            target=lambda: codes.append(session.run(session.discovery.tests_named("a.test")[0]).code)
        )
        thread.start()
        thread.join()
    assert [code.name for code in codes] == ["TIMEOUT"]


def test_a_background_child_lives_as_long_as_its_test(project):
    first = "RUN: sh -c 'sleep 600 & echo $! > child' &> /dev/null\nRUN: sh -c 'kill -0 $(cat child)'"
    project.suite({"a.test": first, "b.test": "RUN: true"})
    with Session(Options()) as session:
        assert session.run(session.discovery.tests_named("a.test")[0]).code.name == "PASS"
        project.assert_ends(project.pid_in("child"))


def test_a_child_that_never_closes_its_output_is_ended_by_the_timeout(project):
    project.suite({"a.test": "RUN: sh -c 'sleep 600 & echo $! > child; echo ok' | FileCheck %s\nCHECK: ok"})
    assert project.run("--timeout=1").codes == {"a.test": "TIMEOUT"}
    project.assert_ends(project.pid_in("child"))


def test_a_daemon_ends_with_the_run(project):
    project.suite({"a.test": "RUN: %python Inputs/daemon.py %S/daemon &> /dev/null", "Inputs/daemon.py": DAEMON})
    assert project.run().codes == {"a.test": "PASS"}
    project.assert_ends(project.pid_in("daemon"))


def test_a_crash_is_named(project):
    project.suite({"a.test": "RUN: sh -c 'ulimit -c 0; kill -SEGV $$' | count 0"})
    done = project.run()
    assert done.codes == {"a.test": "FAIL"}
    assert "Segmentation fault" in done.output


def test_a_tool_cannot_read_the_runners_stdin(project):
    project.suite({"a.test": "RUN: wc -c | grep -w 0\nRUN: count 0"})
    with project.start("litcheck", "run", ".", stdin=subprocess.PIPE) as process:
        assert process.wait(60) == 0


def test_a_flood_of_output_is_not_kept(project):
    flood = "RUN: sh -c 'echo first; head -c 400000000 /dev/zero; echo last; exit 1'"
    project.suite({"a.test": flood})
    # A process starts with its parent's peak of memory, so a small one comes between.
    measure = """
        import resource, subprocess, sys
        status = subprocess.call([sys.executable, "-m", "litcheck", "run", "-v", "."])
        print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
        sys.exit(status)
    """
    project.write({"measure.py": measure})
    process = project.start("measure")
    output = process.communicate()[0]
    assert process.returncode == 1
    assert output.index("| first") < output.index("bytes left out") < output.index("last\n# `")
    assert len(output) < 1_000_000
    if sys.platform == "linux":
        assert int(output.split()[-1]) < 300_000


def test_a_killed_worker_costs_one_test_and_leaves_nothing(project):
    killer = "RUN: sh -c 'echo $TMPDIR > scratch; echo $$ > tool; kill -9 $PPID; exec sleep 600'"
    project.suite({"a.test": "RUN: true", "b.test": killer, "c.test": "RUN: true"})
    done = project.run("--order=lexical")
    assert done.codes == {"a.test": "PASS", "b.test": "UNRESOLVED", "c.test": "PASS"}
    assert "the worker process was killed" in done.output
    project.assert_ends(project.pid_in("tool"))
    project.wait_for(lambda: not Path(Path("scratch").read_text().strip()).exists())


@pytest.mark.parametrize(
    ("command", "stop", "status"),
    [
        (["litcheck", "run", "-j2"], signal.SIGINT, 130),
        (["litcheck", "run", "-j2"], signal.SIGKILL, -9),
        (["pytest", "."], signal.SIGINT, 2),
    ],
    ids=["ctrl-c", "main-process-killed", "ctrl-c-in-pytest"],
)
def test_stopping_a_run_stops_its_tools(project, command, stop, status):
    project.suite({"a.test": f"RUN: {SLEEPER.format('tool')}"})
    process = project.start(
        *command, ".", process_group=0, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    tool = project.pid_in("tool")
    (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
    output = process.communicate(timeout=60)[0]
    assert process.returncode == status
    assert "Traceback" not in output
    project.assert_ends(tool)


def test_tests_do_not_disturb_each_other(project):
    first = "RUN: cd /\nRUN: export LEAK=1\nRUN: umask 777\nRUN: ulimit -n 20"
    second = "RUN: ls lit.cfg.py\nRUN: sh -c 'test -z \"$LEAK\" -a $(ulimit -n) != 20 -a $(umask) != 0777'"
    project.suite({"a.test": first, "b.test": second})
    assert project.run("--order=lexical").codes == {"a.test": "PASS", "b.test": "PASS"}


def test_a_read_only_source_tree_is_left_alone(project, monkeypatch):
    project.suite({"sub/a.test": "RUN: echo a > %t\nRUN: grep a %t\nRUN: ls a.test"})
    before = set(project.root.rglob("*"))
    # Permissions do not bind root, so the answer to "may I write here?" is what is simulated.
    access = os.access
    monkeypatch.setattr(
        os,
        "access",
        lambda path, mode, **more: (
            access(path, mode, **more) and not (mode & os.W_OK and Path(path).is_relative_to(project.root))
        ),
    )
    assert project.run().codes == {"sub/a.test": "PASS"}
    assert set(project.root.rglob("*")) - before == {project.root / "report.json"}
