"""A compact LLVM-IR compiler for AMD GPUs."""
