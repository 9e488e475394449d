"""Divergent control flow."""
