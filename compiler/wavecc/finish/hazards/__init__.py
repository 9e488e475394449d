"""Keeps apart the instructions whose dependences the hardware does not check."""

from collections.abc import Callable

from wavecc.finish.dataflow import Ages, rewrite_forward, youngest
from wavecc.finish.hazards.dependency_counters import Rdna1, Rdna3, Rdna4
from wavecc.finish.hazards.events import Model
from wavecc.finish.hazards.wait_states import WaitStates
from wavecc.mir.model import Block, Function, Instruction

# Each processor has the first model whose feature it has.
_MODELS: dict[str, Callable[[Function], Model]] = {
    "wait-states": WaitStates,
    "vmem-to-scalar-write-hazard": Rdna1,
    "valu-mask-write-hazard": Rdna3,
    "valu-read-sgpr-hazard": Rdna4,
}


def avoid_hazards(function: Function) -> None:
    model = next((model(function) for feature, model in _MODELS.items() if function.target.has(feature)), None)

    def step(block: Block, entering: Ages) -> tuple[list[Instruction], Ages]:
        assert model
        model.events, output = dict(entering), []
        for instruction in block.instructions:
            for each in (*(model.remedies(instruction) if model.events else ()), instruction):
                model.issue(each)
                output.append(each)
        return model.merged(output), model.events

    if model:
        rewrite_forward(function, Ages(), step, youngest)
