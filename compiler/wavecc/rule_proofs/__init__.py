"""Proofs of rewrite rules, with z3."""
