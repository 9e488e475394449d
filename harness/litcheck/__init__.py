"""FileCheck, lit and the check updaters, in Python."""
