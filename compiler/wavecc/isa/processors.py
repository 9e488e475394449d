"""The processors, and what a compilation may assume about one."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    triple: str
    cpu: str
    generation: int  # 6 to 11
    wave_size: int
    features: frozenset[str]  # llc's -mattr names that are on

    @property
    def mask_size(self) -> int:
        """The SGPRs that a lane mask takes."""
        return self.wave_size // 32
