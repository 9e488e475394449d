"""LLVM IR: types, values, reader, printer, and the meaning of each operation."""
