from litcheck.filecheck import run
from litcheck.filecheck.diff import MOST_ROWS, diff_rows, render_diff

FUNCTIONS = """\
CHECK-LABEL: @first
CHECK-NEXT: ret
CHECK-LABEL: @second
CHECK-NEXT: [[A:%.*]] = load
CHECK-NEXT: [[B:%.*]] = add [[A]], 1
CHECK-NEXT: [[C:%.*]] = mul [[B]], {{[0-9]+}}
CHECK-NEXT: ret [[C]]
CHECK-LABEL: @third
"""


def failure_of(checks, text, *flags):
    (failure,) = run(["t.ll", *flags], text.encode(), files={"t.ll": checks.encode()}).failures
    return failure


def changes(checks, text, *flags):
    return [f"{row.sign} {row.text}" for row in diff_rows(failure_of(checks, text, *flags)) if row and row.sign != " "]


def output(*body):
    return "\n".join(["@first", "ret", "@second", *body, "@third", ""])


def test_failure_names_the_check_and_its_block():
    failure = failure_of(FUNCTIONS, output("%a = load", "%b = sub %a, 1", "%c = mul %b, 7", "ret %c"))
    assert (failure.check_file, failure.line, failure.input_line, failure.label) == ("t.ll", 5, 4, "@second")
    assert failure.text == "CHECK-NEXT: [[B:%.*]] = add [[A]], 1"
    assert failure.message == "CHECK-NEXT: expected string not found in input"
    assert (failure.check_lines, failure.input_lines) == ([3, 4, 5, 6, 7], range(3, 8))


def test_lines_that_match_their_patterns_are_equal():
    failure = failure_of(FUNCTIONS, output("%a = load", "%b = sub %a, 1", "%c = mul %b, 7", "ret %c"))
    assert render_diff(failure).splitlines() == [
        "check input  - expected, + actual in @second",
        "          3    @second",
        "          4    %a = load",
        "    5        - [[B:%.*]] = add [[A]], 1",
        "          5  + %b = sub %a, 1",
        "    6     6    %c = mul %b, 7",
        "    7     7    ret %c",
    ]
    assert "\x1b[31m    5        - " in render_diff(failure, color=True)


def test_inserted_and_dropped_lines():
    assert changes(FUNCTIONS, output("%a = load", "nop", "%b = add %a, 1", "%c = mul %b, 7", "ret %c")) == ["+ nop"]
    assert changes(FUNCTIONS, output("%a = load", "%b = add %a, 1", "%c = mul %b, 7")) == ["- ret [[C]]"]


def test_a_moved_last_line_blames_nothing_after_the_block():
    checks = "CHECK: top\nCHECK-NEXT: one\nCHECK-NEXT: two\n"
    assert changes(checks, "top\ntwo\none\ntrailer\n") == ["+ two", "- two"]


def test_a_free_check_is_shown_with_its_near_miss():
    text = "top\n" + "filler\n" * 20 + "store i32 5\nend\n"
    assert changes("CHECK: top\nCHECK: store i32 4\nCHECK: end\n", text) == ["- store i32 4", "+ store i32 5"]


def test_forbidden_text():
    assert changes("CHECK: a\nCHECK-NOT: spill\n", "a\nb\nspill x\n") == ["- CHECK-NOT: spill", "+ spill x"]
    assert changes("CHECK: a\n", "a\nbad\n", "--implicit-check-not=bad") == ["- IMPLICIT-CHECK-NOT: bad", "+ bad"]


def test_a_missing_label_lies_in_no_function():
    failure = failure_of("CHECK-LABEL: @one\nCHECK-LABEL: @two\n", "@one\nret\n@tw0\n")
    assert failure.label == ""
    assert render_diff(failure).endswith("- CHECK-LABEL: @two\n          2    ret\n          3  + @tw0\n")


def test_a_long_diff_is_cut_short():
    checks = "CHECK: top\n" + "".join(f"CHECK-NEXT: old {number}\n" for number in range(5000))
    rows = diff_rows(failure_of(checks, "top\n" + "new\n" * 5000))
    assert len(rows) == MOST_ROWS + 1
    assert rows[-1] is None
