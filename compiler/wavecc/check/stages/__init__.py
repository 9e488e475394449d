"""Checks MIR, as any pass up to instruction selection leaves it, by running it on the emulator's waves."""
