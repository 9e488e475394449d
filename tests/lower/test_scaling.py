import pytest

from compiling import compile_text, options_for
from large_functions import assumptions_about_many, calls_during, chain_of_callees


@pytest.mark.parametrize("shape", [assumptions_about_many, chain_of_callees])
def test_work_is_linear(shape):
    def work(size):
        return calls_during(lambda: compile_text(shape(size), options_for("gfx906")))

    work(12)  # loads what this shape needs
    assert work(120) < 4.1 * work(30)
