"""The judge: generated code on the emulator against IR on the interpreter."""
