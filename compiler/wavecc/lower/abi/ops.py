"""The conventions need no generic operations of their own."""

from wavecc.lower.nodes import Op

OPS: dict[str, Op] = {}
