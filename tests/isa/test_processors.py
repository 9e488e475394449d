import pytest

from wavecc.errors import CompileError
from wavecc.isa.constants import inline_text, literal_text
from wavecc.isa.processors import function_target, make_target
from wavecc.isa.registers import parse_register, register_name


def test_wave_size_follows_generation_and_features():
    assert make_target("amdgcn--", "fiji").wave_size == 64
    target = make_target("amdgcn--", "gfx1010")
    assert target.wave_size == 32
    assert function_target(target, {"target-features": "+wavefrontsize64"}).wave_size == 64


def test_a_functions_processor_keeps_the_command_lines_features():
    target = function_target(make_target("amdgcn--", "gfx1010", "+wavefrontsize64"), {"target-cpu": "gfx1030"})
    assert (target.cpu, target.wave_size) == ("gfx1030", 64)
    assert "mad-mac-f32-insts" not in target.features


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (("x86_64--", "", ""), "x86_64"),
        (("amdgcn--", "gfx1250", ""), "gfx1250.*gfx942"),
        (("amdgcn--", "fiji", "+wings"), "wings"),
        (("amdgcn--", "fiji", "+wavefrontsize32"), "wavefrontsize32"),
    ],
)
def test_unknown_names_are_named(arguments, named):
    with pytest.raises(CompileError, match=named):
        make_target(*arguments)


@pytest.mark.parametrize("name", ["s0", "s[4:7]", "v255", "v[1:3]", "vcc", "vcc_lo", "exec_hi", "m0"])
def test_register_names_round_trip(name):
    assert register_name(*parse_register(name)) == name


@pytest.mark.parametrize("name", ["s106", "v256", "v[3:1]", "sum"])
def test_other_words_are_not_registers(name):
    assert parse_register(name) is None


def test_constants_depend_on_type_and_processor():
    old, new = make_target("amdgcn--", "tahiti"), make_target("amdgcn--", "gfx900")
    assert [inline_text(0x3E22F983, "f32", target) for target in (old, new)] == [None, "0.15915494"]
    assert [inline_text(0x3C00, type_, new) for type_ in ("f16", "b16", "v2f16", "f32")] == ["1.0", None, "1.0", None]
    assert [inline_text(0xFFFF, type_, new) for type_ in ("b16", "b32")] == ["-1", None]
    assert [literal_text(0x4008 << 48, type_) for type_ in ("f64", "b64")] == ["0x40080000", None]
