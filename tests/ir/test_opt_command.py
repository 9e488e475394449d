"""`wavecc opt` and the options that the subcommands share."""

import pytest

from wavecc.cli import main

SOURCE = """
define float @f() {
  %tiny = fmul float 0x3810000000000000, -0.5
  ret float %tiny
}
"""


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "with space.ll"
    path.write_text(SOURCE)
    return str(path)


@pytest.mark.parametrize(
    "flags", ["-passes=instsimplify", "--passes instsimplify,verify,dce", "-p function(instsimplify)"]
)
def test_pass_list_spellings(source, capsys, flags):
    assert main(["opt", "-S", *flags.split(), source]) == 0
    assert "ret float 0xB800000000000000" in capsys.readouterr().out


def test_a_denormal_option_becomes_a_function_attribute(source, capsys):
    assert main(["opt", "-S", "-passes=instsimplify", "-denormal-fp-math-f32=preserve-sign", source]) == 0
    output = capsys.readouterr().out
    assert "ret float -0.000000e+00" in output
    assert '"denormal-fp-math-f32"="preserve-sign,preserve-sign"' in output


def test_bitcode_is_written_and_read_back(source, tmp_path, capsys):
    bitcode = str(tmp_path / "out.bc")
    assert main(["opt", source, "-o", bitcode]) == 0
    assert main(["opt", "-S", bitcode]) == 0
    assert "%tiny = fmul" in capsys.readouterr().out


def test_damaged_bitcode_gets_a_message(source, tmp_path, capsys):
    path = tmp_path / "out.bc"
    assert main(["opt", source, "-o", str(path)]) == 0
    path.write_bytes(path.read_bytes()[:100])
    assert main(["opt", "-S", str(path)]) == 1
    assert f"{path}: error: LLVM cannot read this bitcode" in capsys.readouterr().err


def test_explain_names_the_instruction(source, capsys):
    assert main(["opt", "-disable-output", "--explain", "-passes=instsimplify", source]) == 0
    captured = capsys.readouterr()
    assert captured.out == "" and "%tiny" in captured.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-passes=instcombine", "the pass 'instcombine' is not supported"),
        ("-pases=dce", "unknown option '-pases=dce'; did you mean '-passes'?"),
        ("-denormal-fp-math=flush", "takes one of ieee, preserve-sign"),
        ("-S=maybe", "takes true or false"),
        ("-o", "-o needs a value"),
        ("second.ll", "expected one input file"),
        ("-S -o no/such/folder.ll", "no/such/folder.ll: No such file or directory"),
    ],
)
def test_bad_command_lines(source, capsys, flags, message):
    assert main(["opt", source, *flags.split()]) == 1
    assert message in capsys.readouterr().err


def test_help_and_unknown_commands(capsys):
    assert main(["opt", "--help"]) == 0
    assert "-passes=LIST" in capsys.readouterr().out
    assert main(["optimise"]) == 2
    assert "unknown command 'optimise'" in capsys.readouterr().err
