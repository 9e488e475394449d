from compiling import compile_text, options_for, verdicts


def test_an_array_of_countless_empty_members_is_skipped():
    text = """@empty = constant [4294967295 x [0 x i32]] zeroinitializer
    define i32 @f() {
      %word = load i32, ptr @empty
      ret i32 %word
    }"""
    options = options_for("gfx900")
    (verdict,) = verdicts(text, compile_text(text, options).assembly, options)
    assert (verdict.status, verdict.reason) == ("skipped", "a value of more than 1048576 members")
