"""Constant folding and InstSimplify."""
