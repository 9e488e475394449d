import json

import pytest

from wavecc.cli import main

FLAGS = ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900"]
SOURCE = """
define i8 @saturate(i8 %a, i8 %b) {
  %r = call i8 @llvm.sadd.sat(i8 %a, i8 %b)
  ret i8 %r
}
define { <2 x half>, i1 } @mixed(<2 x half> %a, double %b) {
  %twice = fadd <2 x half> %a, %a
  %is_nan = fcmp uno double %b, 0.0
  %first = insertvalue { <2 x half>, i1 } poison, <2 x half> %twice, 0
  %r = insertvalue { <2 x half>, i1 } %first, i1 %is_nan, 1
  ret { <2 x half>, i1 } %r
}
define amdgpu_kernel void @scale(ptr addrspace(1) %data, float %factor) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %start = mul i32 %group, 2
  %index = add i32 %start, %item
  %own = getelementptr float, ptr addrspace(1) %data, i32 %index
  %old = load float, ptr addrspace(1) %own
  %new = fmul float %old, %factor
  store float %new, ptr addrspace(1) %own
  ret void
}
"""


@pytest.fixture
def wavecc(tmp_path, capsys):
    source = tmp_path / "my file.ll"
    source.write_text(SOURCE)

    def run(command, *words, assembly=None):
        if assembly is not None:
            (tmp_path / "code.s").write_bytes(assembly)
            words = (*words, "--asm", str(tmp_path / "code.s"))
        return main([command, str(source), *FLAGS, *words]), *capsys.readouterr()

    return run


def test_check_compiles_and_gives_a_line_for_each_function(wavecc):
    assert wavecc("check") == (0, "ok saturate\nok mixed\nok scale\n", "")


def test_check_fails_on_wrong_assembly_however_it_is_saved(wavecc):
    assembly = b"\xef\xbb\xbfsaturate: ; \xff\r\n\tv_add_u32 v0, v0, v1\r\n\ts_setpc_b64 s[30:31]"
    status, output, _ = wavecc("check", assembly=assembly)
    assert status == 1
    assert [line.split(":")[0] for line in output.splitlines()] == ["wrong saturate", "skipped mixed", "skipped scale"]


@pytest.mark.parametrize(
    ("function", "arguments", "more", "result"),
    [
        ("saturate", [100, 100], [], 127),
        ("saturate", [-100, 156], [], -128),
        ("mixed", [[1.5, "0x3c00"], "nan"], [], [[3.0, 2.0], True]),
        (
            "scale",
            [{"type": "float", "data": [1, 2, 3, 4, 5]}, 0.5],
            ["--workgroup-size=2", "--workgroups=2"],
            [[0.5, 1, 1.5, 2, 5]],
        ),
    ],
)
def test_run_prints_json(wavecc, function, arguments, more, result):
    status, output, _ = wavecc("run", "--function", function, "--args", json.dumps(arguments), *more)
    assert (status, json.loads(output)) == (0, result)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--args", "[1]"], "name one function"),
        (["--function", "absent"], "no function @absent"),
        (["--function", "saturate", "--args", "[1]"], "takes 2 arguments"),
        (["--function", "saturate", "--args", "[1, 256]"], "256 is not a value of type i8"),
        (["--function", "saturate", "--args", "[1, 1.5]"], "1.5 is not a value of type i8"),
        (["--function", "saturate", "--args", "[1,"], "not JSON"),
        (["--function", "saturate", "--args", "{}"], "must be a JSON list"),
        (["--function", "scale", "--args", '[{"type": "real", "data": []}, 1]'], "real"),
        (["--function", "scale", "--args", '[{"data": []}, 1]'], "a buffer looks like"),
        (["--function", "scale", "--args", "[0, 1]", "--workgroup-size=2000"], "at most 1024"),
        (["--function", "scale", "--workgroups=0"], "positive numbers"),
    ],
)
def test_run_names_what_is_wrong(wavecc, words, message):
    status, output, errors = wavecc("run", *words)
    assert (status, output) == (1, "")
    assert message in errors


def test_run_refuses_a_result_from_an_undefined_register(wavecc):
    assembly = b"saturate:\nv_mov_b32 v0, v9\ns_setpc_b64 s[30:31]\n"
    status, _, errors = wavecc("run", "--function=saturate", "--args=[1, 2]", assembly=assembly)
    assert status == 1
    assert "never written" in errors
