"""Turns generic loads and stores into instructions."""
