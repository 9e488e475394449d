"""Native tools that are stopped at `main` and forked for each call."""

import os
import platform
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from litcheck.lit.report.warm_hint import warm_hint
from litcheck.lit.session import Options, Session

pytestmark = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64") or not shutil.which("cc"),
    reason="needs Linux on x86-64, and a C compiler",
)
PROBE = Path(__file__).parent / "inputs" / "probe.c"
ON_PATH = "config.environment['PATH'] = os.path.dirname(__file__) + '/bin:' + config.environment['PATH']"
DESCRIPTIONS = [
    "probe",
    "probe describe 'a b' '' é",
    "alias-of-probe describe",
    "../bin/probe describe",
    "env SETTING=1 probe",
    "env -u HOME probe",
    "probe < %s 2> %t.err",
    "probe 2> /dev/null",
    "echo a | probe 2>&1",
    "probe " + "a " * 300,
    "probe " + "a" * 60_000,
    "cd ../bin && probe",
    "umask 027 && probe",
    "ulimit -n 70 && probe",
]
BEHAVIOUR = {
    "status": "probe exit 0 && not probe exit 3",
    "crash": "not --crash probe abort",
    "thread": "probe thread | grep 'from a thread'",
    "child": "probe run 'echo from a child' | grep 'from a child'",
    "exit-handler": "probe exit 0 | grep 'exit handler'",
    "plugin": "probe load %S/../bin/plugin.so",
    "family": "probe family | head -n 1 > %t && sh -c 'echo $PPID $(cut -d\\  -f5 /proc/$$/stat)' | diff - %t",
}


def compile_c(output, *flags):
    Path(output).parent.mkdir(exist_ok=True)
    subprocess.run(["cc", "-w", "-o", output, *map(str, flags)], check=True)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bin")
    compile_c(folder / "probe", PROBE)
    (folder / "plugin.c").write_text("void missing(void); void never_called(void) { missing(); }")
    compile_c(folder / "plugin.so", "-shared", "-fPIC", "-Wl,-z,lazy", folder / "plugin.c")
    (folder / "alias-of-probe").symlink_to("probe")
    return folder


@pytest.fixture
def probe(project, built):
    project.suite({}, f"import os\n{ON_PATH}")
    shutil.copytree(built, "bin", symlinks=True)
    return project


def births(project, calls, *flags, command="probe born"):
    """How many times the tool's constructors ran for so many calls, and the run's output."""
    project.write({"a.test": "RUN: rm -f %t\n" + f"RUN: {command} >> %t\n" * calls})
    done = project.run("-v", *flags)
    assert done.codes == {"a.test": "PASS"}, done.output
    lines = [line for line in Path("Output/a.test.tmp").read_text().splitlines() if line.startswith("born")]
    assert len(lines) == calls
    return len(set(lines)), done.output


@pytest.mark.parametrize("linking", [[], ["-static", "-DSTATIC"], ["-no-pie", "-Wl,-z,now"]], ids=str)
def test_a_warm_call_sees_what_a_cold_one_does(probe, linking):
    if linking:
        compile_c("bin/probe", PROBE, *linking)
    assert births(probe, 3, "--warm=probe")[0] == 1
    os.remove("a.test")
    # Each call is repeated, since only the suite's own environment gets a server at once.
    probe.write({f"t/{n}.test": f"RUN: {line} > %t.out\n" * 4 for n, line in enumerate(DESCRIPTIONS)})
    seen = []
    for flags in ([], ["--warm=probe,alias-of-probe"]):
        assert probe.run(*flags).status == 0
        seen.append([Path(f"t/Output/{n}.test.tmp.out").read_text() for n in range(len(DESCRIPTIONS))])
    for cold, warm in zip(*seen, strict=True):
        assert "own id 1" in cold
        assert warm.splitlines() == cold.splitlines()


@pytest.mark.parametrize("flags", [[], ["--warm=probe"]], ids=["cold", "warm"])
def test_a_warm_call_does_what_a_cold_one_does(probe, flags):
    probe.write({f"t/{name}.test": f"RUN: {line}" for name, line in BEHAVIOUR.items()})
    done = probe.run("-v", *flags)
    assert done.codes == {f"t/{name}.test": "PASS" for name in BEHAVIOUR}
    assert "started cold" not in done.output


def test_all_warms_a_tool_once_it_has_been_called_often_enough(probe):
    assert births(probe, 8)[0] == 8
    assert births(probe, 8, "--warm=all")[0] == 3


def test_a_suite_for_bash_gets_warm_tools(probe):
    probe.write({"lit.local.cfg": "import lit.formats\nconfig.test_format = lit.formats.ShTest(True)"})
    assert births(probe, 4, "--warm=probe", command="cd %S && probe born | grep born")[0] == 1


def test_the_project_file_and_pytest_can_ask_for_all(probe):
    os.remove("lit.cfg.py")
    probe.write({"pyproject.toml": '[tool.litcheck]\nsuffixes = [".test"]\npath = ["bin"]\nwarm = "all"'})
    assert births(probe, 6)[0] == 3
    Path("pyproject.toml").write_text(Path("pyproject.toml").read_text().replace('warm = "all"', ""))
    assert probe.pytest("--lit-warm=all", ".").status == 0
    assert len({line for line in Path("Output/a.test.tmp").read_text().splitlines() if "born" in line}) == 3


@pytest.mark.parametrize(
    ("flag", "reason"),
    [
        ('-DEARLY=pthread_t t; pthread_create(&t, 0, greet, "early")', "it starts a thread or a process before main"),
        ("-DEARLY=kept = getpid()", "it reads its process id before main"),
        ("-DEARLY=kept = (long)getcwd(0, 0)", "it reads its folder before main"),
        ('-DEARLY=kept = access("settings", 0)', "it looks at settings before main"),
        ('-DEARLY=write(1, "early\\n", 6)', "it writes before main"),
        ("-DEARLY=kept = argc > 1 && argv[1][0]", "it reads its arguments, or crashes, before main"),
        ("-DEARLY=kept = (long)argv[1]", "it keeps its arguments from before main"),
        ('-DEARLY=setenv("NEW", "1", 1)', "it changes its environment before main"),
        ('-DEARLY=open("/bin/sh", 0)', "it keeps a file open from before main"),
        ("-DEARLY=mmap(0, 1, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)", "it shares memory before main"),
        ("-DEARLY=kept = (long)malloc(1 << 30)", "it takes more than 256 MB before main"),
        ("-fsanitize=address", "it is built with a sanitizer"),
    ],
)
def test_what_cannot_be_warm_starts_cold_and_says_why(probe, flag, reason):
    compile_c("bin/probe", PROBE, flag)
    count, output = births(probe, 2, "--warm=probe")
    assert count == 2
    assert f"bin/probe started cold: {reason}" in output


def test_a_shell_script_starts_cold_and_only_verbose_runs_say_so(probe):
    probe.write({"bin/script": "#!/bin/sh\nexec probe born"})
    assert "started cold: it is neither a Python script nor" in births(probe, 2, "--warm=script", command="script")[1]
    assert "started cold" not in probe.run("--warm=script").output


def test_tools_start_cold_where_ptrace_is_denied(probe):
    probe.write(
        {
            "a.test": "RUN: probe born",
            "deny.c": """
                #include <linux/filter.h>
                #include <linux/seccomp.h>
                #include <sys/prctl.h>
                #include <sys/syscall.h>
                #include <unistd.h>
                int main(int argc, char **argv) {
                  struct sock_filter code[] = {
                    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ptrace, 0, 1),
                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
                  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
                  return prctl(PR_SET_SECCOMP, 2, &(struct sock_fprog){4, code}) || execv(argv[1], argv + 1);
                }
            """,
        }
    )
    compile_c("bin/deny", "deny.c")
    command = ["bin/deny", sys.executable, "-m", "litcheck", "run", "-v", "--warm=probe", "."]
    assert (
        "started cold: ptrace is denied" in subprocess.run(command, capture_output=True, text=True, check=True).stdout
    )


def test_a_tool_or_a_library_that_is_rebuilt_is_loaded_again(probe):
    build = "RUN: cc -w -o bin/probe -DVERSION='version()' {} -Lbin -lversion -Wl,-rpath,%S/first:%S/bin"
    library = "RUN: echo 'int version() {{ return {}; }}' | cc -x c -shared -o {}/libversion.so -"
    expect = "RUN: probe version | grep 'version {}'"
    lines = [expect.format(1), library.format(2, "bin"), build.format(PROBE), expect.format(2)]
    lines += [
        library.format(3, "bin"),
        expect.format(3),
        "RUN: mkdir first",
        library.format(4, "first"),
        expect.format(4),
    ]
    probe.write({"a.test": "\n".join(lines)})
    done = probe.run("-v", "--warm=probe")
    assert (done.codes, "started cold" in done.output) == ({"a.test": "PASS"}, False)


def test_a_timeout_ends_the_call_and_later_tests_are_served(probe):
    probe.write({"a.test": "RUN: probe hang > pid", "b.test": "RUN: probe exit 0"})
    assert probe.run("--warm=probe", "--timeout=2", "--order=lexical").codes == {"a.test": "TIMEOUT", "b.test": "PASS"}
    probe.assert_ends(probe.pid_in("pid"))


def running_probes():
    return [each for each in psutil.process_iter(["exe"]) if (each.info["exe"] or "").startswith(os.getcwd())]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "killed"])
def test_nothing_outlives_a_run_that_is_stopped(probe, stop):
    probe.write({"a.test": "RUN: probe hang > pid"})
    reset = {"process_group": 0, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with probe.start("litcheck", "run", "--warm=probe", ".", **reset) as process:
        probe.pid_in("pid")
        assert len(running_probes()) == 2
        os.killpg(process.pid, stop)
        assert "Traceback" not in process.communicate(timeout=60)[0]
    probe.wait_for(lambda: not running_probes())


def test_servers_are_bounded_and_a_dead_one_is_replaced(probe, monkeypatch):
    monkeypatch.setattr("litcheck.lit.process.warm.servers.MOST_SERVERS", 2)
    probe.write({"a.test": "".join(f"RUN: env SETTING={n // 3} probe\n" for n in range(15))})
    with Session(Options(warm=["all"])) as session:
        [test] = session.discovery.tests_named("a.test")
        for _ in range(2):
            assert session.run(test).code.name == "PASS"
            servers = running_probes()
            assert len(servers) == 2
            servers[0].kill()
    assert not running_probes()


def test_warm_check_names_the_tests_whose_verdict_differs(probe):
    differs = "RUN: probe born > %t\nRUN: probe born | not diff - %t"
    probe.write({"same.test": "RUN: probe", "fails.test": "RUN: probe exit 1", "differs.test": differs})
    done = probe.run("--warm-check")
    assert done.codes == {"same.test": "PASS", "fails.test": "FAIL", "differs.test": "WARM_DIFFERS"}
    assert "PASS with cold tools, FAIL with warm" in done.output
    assert "Differing When Warm Tests (1):\n  demo :: differs.test" in done.output


def test_the_summary_suggests_warm_tools_only_where_they_help(probe):
    compile_c("bin/slow", PROBE, "-DEARLY=while (++kept < 1500000000)")
    assert "starting slow. --warm=all would" in warm_hint([(os.path.abspath("bin/slow"), "")] * 100, 40, "--warm")
    assert warm_hint([(os.path.abspath("bin/probe"), "")] * 100, 40, "--warm") is None


HEAP_USER = r"""
char *early;
__attribute__((constructor)) void start(void) { early = strcpy(malloc(9000), "kept"); }
int main(void) {
  char *late = malloc(9000), *large = calloc(50 << 20, 1);
  printf("%s %d %d\n", early, (long)(late + 8999) >> 21 != (long)early >> 21, large[49 << 20]);
  return sbrk(0) < (void *)(late + 9000);
}
"""


def test_a_warm_call_has_the_early_heap_and_a_huge_page_of_its_own(probe):
    setting = Path("/sys/kernel/mm/transparent_hugepage/enabled")
    version = tuple(map(int, platform.libc_ver()[1].split(".")))
    if not setting.exists() or "[madvise]" not in setting.read_text() or version < (2, 35):
        pytest.skip("malloc asks for huge pages only from glibc 2.35 on, and where they must be asked for")
    Path("heap.c").write_text(HEAP_USER)
    compile_c("bin/heap", "heap.c", *(f"-include{name}.h" for name in ("stdio", "stdlib", "string", "unistd")))
    probe.write({"a.test": "RUN: heap > %t"})
    assert probe.run("--warm=heap").status == 0
    assert Path("Output/a.test.tmp").read_text() == "kept 1 0\n"
