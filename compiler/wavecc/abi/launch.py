"""What the driver and the hardware must set up before a function runs. Descriptors are printed from this."""

from dataclasses import dataclass, field
from typing import NamedTuple


class KernelArgument(NamedTuple):
    offset: int
    size: int
    alignment: int


class Mode(NamedTuple):
    """The floating-point mode that the code expects."""

    bits: int = 0xF0  # rounding, then denormals: two bits each for float, and for half and double
    ieee: bool = True
    dx10_clamp: bool = True


@dataclass
class Launch:
    mode: Mode = Mode()  # noqa: RUF009
    # The first SGPR of each value that is loaded for the function, under its name in an HSA kernel descriptor.
    preloaded: dict[str, int] = field(default_factory=dict)
    user_sgprs: int = 0
    input_sgprs: int = 0  # all that are written before the function starts, read or not
    input_vgprs: int = 0
    workitem_dimensions: int = 1
    arguments: list[KernelArgument] = field(default_factory=list)
    hidden_offset: int = 0  # where the hidden kernel arguments start
    hidden_bytes: int = 0
    code_object_version: int = 6
    max_workgroup_size: int = 1024
    pixel_inputs_placed: int = 0  # SPI_PS_INPUT_ADDR
    pixel_inputs_loaded: int = 0  # SPI_PS_INPUT_ENA
    lds_bytes: int = 0
    has_dynamic_lds: bool = False  # the launch adds more
    gds_bytes: int = 0
    has_dynamic_stack: bool = False  # by its own allocas
    callees: set[str] = field(default_factory=set)  # the empty name stands for a call through a pointer

    @property
    def kernarg_bytes(self) -> int:
        own = max((argument.offset + argument.size for argument in self.arguments), default=0)
        end = self.hidden_offset + self.hidden_bytes if self.hidden_bytes else own
        return end + -end % 4
