"""Rewrites IR into the forms that translation takes: what needs new control flow, or new values in registers."""
