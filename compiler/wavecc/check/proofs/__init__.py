"""Proofs that assembly refines the IR, and the z3 values on which the emulator's own ALU runs."""
