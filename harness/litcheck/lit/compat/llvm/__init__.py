"""`lit.llvm`: the helpers that LLVM and the projects built on it make their configs from."""
