"""Writes selected nodes as machine IR."""
