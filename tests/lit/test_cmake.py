"""An out-of-tree LLVM project that uses `litcheck link` as its LLVM_EXTERNAL_LIT."""

import shutil
import subprocess

import pytest

import litcheck
from llvm_tools import LLVM_BIN, needs_llvm

FILES = {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.20)
        project(toy NONE)
        find_package(Python3 REQUIRED COMPONENTS Interpreter)
        set(LLVM_TOOLS_BINARY_DIR ${LLVM_ROOT}/bin)
        list(APPEND CMAKE_MODULE_PATH ${LLVM_ROOT}/lib/cmake/llvm)
        include(AddLLVM)
        configure_lit_site_cfg(${CMAKE_SOURCE_DIR}/test/lit.site.cfg.py.in ${CMAKE_BINARY_DIR}/test/lit.site.cfg.py
                               MAIN_CONFIG ${CMAKE_SOURCE_DIR}/test/lit.cfg.py)
        add_lit_testsuite(check-toy "Testing toy" ${CMAKE_BINARY_DIR}/test ARGS -sv PARAMS level=2)
    """,
    "test/lit.site.cfg.py.in": """
        @LIT_SITE_CFG_IN_HEADER@
        config.llvm_tools_dir = lit_config.substitute("@LLVM_TOOLS_BINARY_DIR@")
        config.test_exec_root = "@CMAKE_BINARY_DIR@/test"
        import lit.llvm
        lit.llvm.initialize(lit_config, config)
        lit_config.load_config(config, "@CMAKE_SOURCE_DIR@/test/lit.cfg.py")
    """,
    "test/lit.cfg.py": """
        import os
        import lit.formats
        from lit.llvm import llvm_config
        config.name = "toy"
        config.test_format = lit.formats.ShTest()
        config.suffixes = [".ll"]
        config.test_source_root = os.path.dirname(__file__)
        config.substitutions.append(("%level", lit_config.params["level"]))
        llvm_config.use_default_substitutions()
        llvm_config.add_tool_substitutions(["opt"])
    """,
    "test/fold/add.ll": """
        ; RUN: opt -S -O%level %s | FileCheck %s
        ; CHECK: ret i32 3
        define i32 @f() {
          %sum = add i32 1, 2
          ret i32 %sum
        }
    """,
}


@needs_llvm
def test_cmake_runs_the_suite_through_the_link(project):
    if not shutil.which("cmake") or not (LLVM_BIN.parent / "lib/cmake/llvm/AddLLVM.cmake").exists():
        pytest.skip("needs the packages cmake and llvm-22-dev")
    project.write(FILES)
    litcheck.main(["link", "bin"])
    settings = [f"-DLLVM_ROOT={LLVM_BIN.parent}", f"-DLLVM_EXTERNAL_LIT={project.root}/bin/lit"]
    # As for most users, the Python that CMake finds is not the one that has litcheck.
    options = {"env": {"PATH": "/usr/local/bin:/usr/bin:/bin"}, "stdout": subprocess.PIPE, "text": True}
    subprocess.run([shutil.which("cmake"), "-B", "build", *settings], check=True, **options)
    check = [shutil.which("cmake"), "--build", "build", "--target", "check-toy"]
    assert "Passed: 1" in subprocess.run(check, check=True, **options).stdout
    project.write({"test/fold/add.ll": FILES["test/fold/add.ll"].replace("i32 3", "i32 4")})
    failed = subprocess.run(check, **options)
    assert failed.returncode != 0
    assert "FAIL: toy :: fold/add.ll" in failed.stdout
