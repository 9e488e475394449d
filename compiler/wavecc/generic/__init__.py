"""Generic MIR as the compiler and the judge both know it: its syntax, its opcodes and what they mean."""
