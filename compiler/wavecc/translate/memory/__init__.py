"""Translates the instructions that reach memory or make addresses."""
