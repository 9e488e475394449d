"""Abstract values and how each operation maps them. InstSimplify and the back end share these."""
