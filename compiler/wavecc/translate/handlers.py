"""How to translate each opcode and intrinsic."""

from wavecc.translate import allocas, floats, hints, integers, vectors
from wavecc.translate.abi import calls
from wavecc.translate.intrinsics import (
    arithmetic,
    buffers,
    data_share,
    hardware,
    images,
    kills,
    lanes,
    launch,
    matrices,
    permutes,
    shaders,
)
from wavecc.translate.memory import loads_stores

_INTRINSICS = (arithmetic, buffers, data_share, hardware, images, kills, lanes, launch, matrices, permutes, shaders)
HANDLERS = {
    op: handler
    for module in (hints, allocas, vectors, calls, loads_stores, *_INTRINSICS, floats, integers)
    for op, handler in module.HANDLERS.items()
}
