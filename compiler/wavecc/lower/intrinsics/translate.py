"""Gathers the intrinsics' translations."""

from wavecc.lower.intrinsics import arithmetic, buffers, images, kills, lanes, launch, shaders

HANDLERS = {
    name: handler
    for module in (arithmetic, buffers, images, kills, lanes, launch, shaders)
    for name, handler in module.HANDLERS.items()
}
