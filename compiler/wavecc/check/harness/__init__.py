"""Calls a function of an assembly file as its calling convention says, and finds its results."""
