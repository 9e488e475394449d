"""Loads, stores, atomics and addresses, from IR to machine instructions."""
