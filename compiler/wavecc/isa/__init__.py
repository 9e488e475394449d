"""AMDGPU facts: processors, registers and the instruction table."""
