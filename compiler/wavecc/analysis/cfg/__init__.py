"""Facts about the control-flow graph."""
