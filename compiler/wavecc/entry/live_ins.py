"""The virtual registers that hold what physical ones held when the function started."""

from wavecc.mir import pseudo
from wavecc.mir.model import Function
from wavecc.mir.operands import V0, Reg


class LiveIns:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.arguments = pseudo.arguments([])  # the function's first instruction

    def register(self, number: int, size: int = 1) -> Reg:
        for each in reversed(self.arguments.defs):
            if number in each.numbers:
                return Reg(each.virtual, each.numbers.index(number), size)
        received = self.function.new_register("v" if number >= V0 else "s", size)
        self.arguments.defs.append(received.fixed(number))
        return received
