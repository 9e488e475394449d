"""`lit.llvm` gives a config the features, environment and commands that lit 22's does."""

import json
import os
import subprocess
import sys

import pytest

from llvm_tools import LLVM_BIN, needs_llvm

CONFIG = """
    import json, os, sys
    import lit.llvm
    os.getuid, real_getuid = lambda: int(lit_config.params["uid"]), os.getuid
    config.llvm_tools_dir = config.llvm_shlib_dir = {tools!r}
    config.llvm_plugin_ext = ".so"
    config.host_triple, config.target_triple = "x86_64-pc-linux-gnu", {target!r}
    config.llvm_use_sanitizer, config.have_zlib, config.reverse_iteration = {sanitizer!r}, 1, 1
    config.environment.update(PATH="/usr/bin", CPATH="misleading")
    lit.llvm.initialize(lit_config, config)
    os.getuid = real_getuid
    llvm = lit.llvm.llvm_config
    llvm.clang_setup()
    llvm.use_lld(required=False)
    llvm.feature_config([("--assertion-mode", {{"O": "mode"}}), ("--targets-built", lambda line: line.split()[:2])])
    plain = sorted(pair for pair in config.substitutions if pair[0].startswith("%"))
    print(json.dumps([sorted(config.available_features), config.environment, plain]))
"""


@needs_llvm
@pytest.mark.parametrize(
    ("target", "sanitizer", "params", "group"),
    [
        ("x86_64-pc-linux-gnu", "Address;Undefined", ["uid=0"], "0"),
        ("x86_64-apple-darwin", "Thread", ["uid=1000", "use_gmalloc=1"], "1"),
        ("i686-pc-windows-msvc", "", ["uid=1000", "run_long_tests=yes"], "2"),
        ("arm64-apple-ios", "HWAddress", ["uid=0", "run_long_tests=0"], "5"),
        ("riscv64-unknown-linux-gnu", "MemoryWithOrigins", ["uid=0"], "7"),
        ("riscv64-unknown-elf", "", ["uid=0"], "0"),
        ("ppc64le-unknown-linux", "", ["uid=0"], "0"),
    ],
)
def test_a_config_ends_up_as_under_lit_22(project, monkeypatch, target, sanitizer, params, group):
    monkeypatch.setenv("LIT_CLANG_STD_GROUP", group)
    project.write({"lit.cfg.py": CONFIG.format(tools=str(LLVM_BIN), target=target, sanitizer=sanitizer)})
    flags = ["-q", *(f"-D{param}" for param in params)]
    theirs = subprocess.run([sys.executable, LLVM_BIN / "lit", *flags, "."], capture_output=True, text=True).stdout
    assert json.loads(project.run(*flags).output.splitlines()[0]) == json.loads(theirs)


def test_a_built_in_tool_is_a_path_where_another_program_starts_it(project):
    config = """
        import os, lit.llvm
        config.llvm_tools_dir = os.path.join(os.path.dirname(__file__), "bin")
        lit.llvm.initialize(lit_config, config)
        lit.llvm.llvm_config.use_default_substitutions()
    """
    test = "RUN: echo FileCheck |  \\\nRUN:   FileCheck %s\nRUN: echo b | not FileCheck %s\nCHECK: bin"
    project.suite({"a.test": test, os.path.join("bin", "FileCheck"): "#!/bin/sh\nexit 0\n"}, config)
    assert project.run().codes == {"a.test": "PASS"}
    project.write({"a.test": "RUN: echo a | FileCheck %s\nCHECK: b"})
    assert project.run().codes == {"a.test": "FAIL"}


@pytest.mark.parametrize("external", [False, True])
def test_a_tool_s_folder_may_hold_spaces_and_quotes(project, external):
    config = f"""
        import os, lit.llvm
        config.test_format = lit.formats.ShTest({external})
        lit.llvm.initialize(lit_config, config)
        tool = lit.llvm.subst.ToolSubst("say", extra_args=["a", "b"])
        lit.llvm.llvm_config.add_tool_substitutions([tool], os.path.join(os.path.dirname(__file__), "Bo's 100% bin"))
    """
    test = 'RUN: say c | FileCheck %s\nRUN: true; sh -c \'"$0" "$@" c\' say | FileCheck %s\nCHECK: 3: a b c'
    project.suite({"a.test": test, "Bo's 100% bin/say": '#!/bin/sh\necho "$#: $*"\n'}, config)
    assert project.run().codes == {"a.test": "PASS"}
