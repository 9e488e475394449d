"""Gathers the intrinsics' translations."""

from wavecc.lower.intrinsics import buffers, images, kills, lanes, launch, shaders

HANDLERS = launch.HANDLERS | lanes.HANDLERS | shaders.HANDLERS | images.HANDLERS | buffers.HANDLERS | kills.HANDLERS
