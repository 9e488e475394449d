"""`python -m litcheck`."""

from litcheck.cli import console

raise SystemExit(console())
