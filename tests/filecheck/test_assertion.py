import pickle

import pytest

import litcheck


def test_text_bytes_and_paths(tmp_path):
    path = tmp_path / "checks"
    path.write_text("CHECK: caf\u00e9\n", encoding="utf-8")
    for checks in ("CHECK: caf\u00e9", "CHECK: caf\u00e9".encode(), path):
        litcheck.check("un caf\u00e9", checks)
        with pytest.raises(litcheck.CheckError, match="caf\u00e9"):
            litcheck.check(b"un cafe", checks)


def test_prefixes_defines_and_flags():
    litcheck.check("A 7", "ONE: a\nTWO: [[N]]", "--ignore-case", prefixes=["ONE", "TWO"], defines={"N": 7})
    with pytest.raises(AssertionError, match="TWO: expected string not found"):
        litcheck.check("a 7", "TWO: [[#N+1]]", prefixes="TWO", defines={"#N": 7})


def test_the_error_shows_the_check_and_a_diff():
    with pytest.raises(litcheck.CheckError) as caught:
        litcheck.check("top\nadd 2\n", "CHECK: top\nCHECK-NEXT: add 1")
    assert str(caught.value).startswith("<checks>:2: CHECK-NEXT: expected string not found in input\n")
    assert str(caught.value).endswith("- add 1\n          2  + add 2")
    assert [failure.line for failure in caught.value.failures] == [2]


def test_the_error_can_cross_processes():
    with pytest.raises(litcheck.CheckError) as caught:
        litcheck.check("1", "CHECK: [[#add(1,1)]]")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_no_variable_outlives_its_call():
    litcheck.check("a", "CHECK: [[$X:a]]")
    with pytest.raises(litcheck.CheckError, match=r"undefined variable: \$X"):
        litcheck.check("a", "CHECK: [[$X]]")


def test_the_last_line_needs_no_newline():
    litcheck.check("a\n\nb", "CHECK: a\nCHECK-EMPTY:")


@pytest.mark.parametrize(
    ("output", "checks", "flags", "message"),
    [
        ("a", "a", [], "no check strings found"),
        ("", "CHECK-NOT: a", [], "is empty"),
        ("a", "CHECK: b", ["--help"], "USAGE"),
        ("a", "CHECK: a", ["--implicit-check-not={{(}}"], "invalid regex"),
        ("a", "CHECK: a", ["--no-such-flag"], "Unknown command line argument"),
    ],
)
def test_a_call_that_checks_nothing_fails(output, checks, flags, message):
    with pytest.raises(litcheck.CheckError, match=message):
        litcheck.check(output, checks, *flags)


def test_output_must_be_text():
    with pytest.raises(TypeError, match="output must be str or bytes, not NoneType"):
        litcheck.check(None, "CHECK: None")
