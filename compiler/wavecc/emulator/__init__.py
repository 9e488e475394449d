"""A wavefront that executes assembly text."""
