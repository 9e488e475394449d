from hypothesis import given, settings
from hypothesis import strategies as st

from litcheck.update.alignment import align
from litcheck.update.kinds.stable_names import Shape, stable_names

names = st.sampled_from(["A", "B", "TMP1", "TMP2", "TMP3"])
shapes = st.lists(st.builds(Shape, st.sampled_from(["add", "mul", "ret"]), st.tuples(names, names)), max_size=12)


def test_align_finds_the_common_lines_in_order():
    assert align("abcde", "xbdce") in ([(1, 1), (2, 3), (4, 4)], [(1, 1), (3, 2), (4, 4)])


@settings(derandomize=True, deadline=None)
@given(shapes, shapes)
def test_distinct_values_never_share_a_name_and_a_second_run_renames_nothing(old, new):
    renamed = stable_names(old, new, fixed=["A"])
    assert len(set(renamed.values())) == len(renamed)
    assert renamed["A"] == "A"
    written = [Shape(shape.text, tuple(renamed[name] for name in shape.names)) for shape in new]
    assert stable_names(written, new, fixed=["A"]) == renamed
