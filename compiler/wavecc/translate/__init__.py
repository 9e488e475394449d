"""Translates IR to generic nodes."""
